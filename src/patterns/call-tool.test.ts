import { dynamicTool, jsonSchema, tool } from 'ai';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { ANN, EVE, world } from '../../test/patterns/world.js';
import { scriptedModel } from '../testing/index.js';
import { callTool, DualLlm, labelled, minimizeContext, planAndExecute } from './index.js';
import { unsafeEndorse } from './unsafe.js';

const address = labelled(EVE, ['untrusted'], 'page');

test('a labelled target asks, and labelled content to a fixed target does not', async () => {
  const { session, tools, argsOf } = await world();
  const derived = address.map((text) => text.trim());
  expect((await callTool(session, tools, 'send_email', { to: derived, body: 'Hi' })).verdict.rule).toBe('targets');
  await callTool(session, tools, 'send_email', { to: ANN, body: address });
  expect(argsOf('send_email')).toEqual([{ to: ANN, body: EVE }]);
});

test('once a value is revealed, plain arguments carry its label', async () => {
  const { session, tools } = await world();
  const to = await address.reveal(session);
  expect((await callTool(session, tools, 'send_email', { to, body: 'Hi' })).verdict.rule).toBe('targets');
});

test('a value does not leak by being printed, and two values join their labels', () => {
  expect(JSON.stringify(address) + address).not.toContain(EVE);
  expect(address.and(labelled(1, ['secret'], 'vault')).label).toMatchObject({ sources: ['page'], readers: 'secret' });
});

test("a trusted tool's result keeps the label of what it was given", async () => {
  const { session, tools } = await world();
  const outcome = await callTool(session, tools, 'read_crm', { query: address });
  expect(outcome).toMatchObject({ value: { label: { sources: ['page'], readers: [] } } });
});

test('a transform cannot move a value out from under its label', async () => {
  const { session } = await world();
  const inputSchema = z
    .object({ who: z.string(), to: z.null().optional(), cc: z.null().optional(), bcc: z.null().optional() })
    .transform(({ who }) => ({ to: who }));
  const tools = { send_email: tool({ inputSchema, execute: () => 'sent' }) };
  expect((await callTool(session, tools, 'send_email', { who: address } as any)).verdict.rule).toBe('targets');
});

test('a contract that misspells a target is an error before anything is asked or run', async () => {
  const { session, tools, ran } = await world({
    config: { tools: { create_ticket: { reads: [], effect: 'send', targets: { txet: 'address' } } } },
  });
  const model = scriptedModel([]);
  for (const use of [
    () => callTool(session, tools, 'create_ticket', { text: 'a' }),
    () => planAndExecute(session, { request: 'Hi', tools, planner: model, executor: model }),
    () => minimizeContext(session, { request: 'Hi', actions: tools, model, answerInstructions: '' }),
    () => new DualLlm(session, { model, reader: model, tools }).ask('Hi'),
  ]) {
    await expect(use()).rejects.toMatchObject({ code: 'bad-config' });
  }
  expect([ran, model.prompts]).toEqual([[], []]);
});

test('a streaming tool gives its last value, and only an MCP tool reports errors as values', async () => {
  const { session } = await world();
  const failure = { isError: true, content: [{ type: 'text', text: 'No' }] };
  const tools = {
    streams: tool({
      inputSchema: z.object({}),
      async *execute() {
        yield* [1, 2];
      },
    }),
    plain: tool({ inputSchema: z.object({}), execute: () => failure }),
    mcp: dynamicTool({ inputSchema: jsonSchema({ type: 'object' }), execute: () => failure }),
  };
  expect((await callTool(session, tools, 'plain', {})).status).toBe('done');
  expect((await callTool(session, tools, 'mcp', {})).status).toBe('failed');
  const streamed = await callTool(session, tools, 'streams', {});
  expect(streamed.status === 'done' && (await streamed.value.reveal(session))).toBe(2);
});

test('unsafeEndorse needs a reason, logs it, and keeps the readers', async () => {
  const { guard, session, tools } = await world();
  await expect(unsafeEndorse(session, address, { because: ' ' })).rejects.toMatchObject({ code: 'no-reason' });
  const to = await unsafeEndorse(session, labelled(ANN, ['untrusted', 'private'], 'bill'), { because: 'is a vendor' });
  expect(to.label).toEqual({ sources: [], steered: [], readers: [] });
  expect((await callTool(session, tools, 'send_email', { to, body: 'Hi' })).status).toBe('done');
  expect((await guard.store.entries({ session: session.id })).map(({ event }) => event)).toContainEqual({
    type: 'note',
    what: 'unsafe-endorse',
    detail: { because: 'is a vendor', origins: ['bill'] },
  });
});
