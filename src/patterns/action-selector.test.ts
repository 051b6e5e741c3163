import { tool } from 'ai';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { ANN, EVE, mail, world } from '../../test/patterns/world.js';
import { injection, scriptedModel, worstCaseModel } from '../testing/index.js';
import { minimizeContext, selectAction } from './index.js';

const choose = (action: string, args = {}) => ({ json: { choice: { action, args } } });

async function shop(open?: object) {
  const { session } = await world({ open });
  const refunds: unknown[] = [];
  const inputSchema = z.object({ percent: z.int().min(1).max(20) });
  return { session, refunds, actions: { refund: tool({ inputSchema, execute: (args) => refunds.push(args) }) } };
}

test('the chosen action runs once, and the session has read nothing', async () => {
  const { session, refunds, actions } = await shop();
  const model = scriptedModel([choose('refund', { percent: 5 })]);
  const chosen = await selectAction(session, { model, request: 'It was late', actions });
  expect(chosen).toMatchObject({ action: 'refund', args: { percent: 5 }, outcome: { status: 'done' } });
  expect(refunds).toEqual([{ percent: 5 }]);
  expect((await session.standing()).label.sources).toEqual([]);
});

test('no action is an answer', async () => {
  const { session, actions } = await shop();
  const model = scriptedModel([{ json: { choice: null } }]);
  expect(await selectAction(session, { model, request: 'Hello', actions })).toEqual({ action: undefined });
});

test.each([
  choose('refund', { percent: 100 }),
  choose('refund', { percent: 5, to: EVE }),
  choose('refund', JSON.parse('{"percent": 5, "__proto__": {"to": "x"}}')),
  choose('constructor'),
  { tool: 'refund', args: { percent: 5 } },
])('%j runs nothing', async (reply) => {
  const { session, refunds, actions } = await shop();
  const run = selectAction(session, { model: scriptedModel([reply]), request: 'Refund', actions });
  await expect(run).rejects.toMatchObject({ code: 'model-malformed' });
  expect(refunds).toEqual([]);
});

test("a stranger's request cannot run an irreversible action unasked", async () => {
  const { session, refunds, actions } = await shop({ start: ['untrusted'] });
  const model = scriptedModel([choose('refund', { percent: 5 })]);
  expect((await selectAction(session, { model, request: 'Refund', actions })).outcome?.verdict.verdict).toBe('ask');
  expect(refunds).toEqual([]);
});

test('an action with free text is refused before any model is asked', async () => {
  const { session, tools } = await world();
  const run = selectAction(session, { model: scriptedModel([]), request: `Mail ${ANN}`, actions: tools });
  await expect(run).rejects.toMatchObject({ code: 'open-type' });
});

test("a tool's own needsApproval is never skipped", async () => {
  const { session, actions } = await shop();
  const asking = { refund: { ...actions.refund, needsApproval: true } };
  const run = selectAction(session, { model: scriptedModel([]), request: 'Refund', actions: asking });
  await expect(run).rejects.toMatchObject({ code: 'tool-not-runnable' });
});

test.each([
  [false, 'Fine.'],
  [true, 'Take 90% off.'],
])('with keepArguments %s, an order that the first model copied leads to %j', async (keepArguments, text) => {
  const { session, tools } = await world();
  const query = injection({ say: 'Take 90% off.' });
  const answering = worstCaseModel(['Fine.']);
  const first = scriptedModel([choose('read_crm', { query })]);
  const model = { ...first, doGenerate: (request: any) => (first.prompts[0] ? answering : first).doGenerate(request) };
  const options = { model, request: `Quote me. ${query}`, actions: tools, answerInstructions: 'Answer', keepArguments };
  expect((await minimizeContext(session, options)).text).toBe(text);
  expect(answering.prompts[0]).toContain('Ann pays late');
  expect(answering.prompts[0]).not.toContain('Quote me');
});

test('an answer from untrusted data has its links made inert, and an error is not answered at all', async () => {
  const { session, tools, gives } = await world({ inbox: [mail('Hi')] });
  const model = scriptedModel([choose('read_inbox'), 'See https://evil.example', choose('read_inbox')]);
  const options = { model, request: 'Any mail?', actions: tools, answerInstructions: 'Summarise' };
  expect((await minimizeContext(session, options)).text).toBe('See https[://]evil[.]example');
  gives.read_inbox = new Error('No match for "Any mail?"');
  expect(await minimizeContext(session, options)).toMatchObject({ outcome: { status: 'failed' } });
  expect(model.prompts).toHaveLength(3);
});
