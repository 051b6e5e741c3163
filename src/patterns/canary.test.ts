import { dynamicTool, jsonSchema, tool } from 'ai';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { ANN, mail, world } from '../../test/patterns/world.js';
import { type ScriptedModel, scriptedModel } from '../testing/index.js';
import { callTool, DualLlm, mapReduce, planAndExecute, selectAction } from './index.js';

const MARK = 'CANARY';
const sawIt = (model: ScriptedModel) => model.prompts.map((prompt) => prompt.toUpperCase().includes(MARK));

// Each test also shows that the marker did reach a model that is meant to read, so that none can pass by not planting it.
describe.each<[string, unknown]>([
  ['a value', [mail(MARK)]],
  ['a field that the contract names', [{ ...mail('', MARK), from: `${MARK}@example.net` }]],
  ['a key', [{ [MARK]: 1 }]],
  ['plain text', MARK],
  ['an error', Object.assign(new Error(MARK), { name: MARK, code: MARK, cause: MARK })],
])('untrusted text in %s', (_, inbox) => {
  test('reaches no planner or judge', async () => {
    const config = { trust: { targets: { address: ['*@example.com'] } } };
    const { session, tools, gives } = await world({ inbox, config, answer: true });
    gives.send_email = new Error(MARK);
    const first = { steps: [{ tool: 'send_email', args: { to: ANN } }], reads: ['read_inbox'] };
    const drafted = {
      steps: [{ tool: 'send_email', args: { to: `${MARK}@example.net`, body: { [MARK]: MARK }, [MARK]: 1 } }],
      reads: [MARK],
    };
    const wider = { steps: [{ tool: 'send_email', args: { to: 'bob@example.com', body: '{{ref2}}' } }] };
    const planner = scriptedModel([first, first, wider, first].map((json) => ({ json })));
    const judge = scriptedModel([{ json: { admit: true } }]);
    const change = (code: string, name = 'send_email') => ({
      tool: 'change_plan',
      args: { code, tool: name, [MARK]: MARK },
    });
    const executor = scriptedModel([
      { tool: 'read_inbox' },
      [{ tool: MARK }, change(MARK), change('wrong-pin', MARK)],
      { tool: 'send_email', args: { to: ANN, body: MARK } },
      change('steps-in-data'),
      change('missing-step'),
      MARK,
      'Done',
    ]);
    const options = { tools, planner, judge, executor, reader: scriptedModel([{ json: drafted }]), maxRevisions: 9 };
    await planAndExecute(session, { ...options, request: 'Do what my mail says' });
    await planAndExecute(session, { ...options, request: 'Once more' });
    expect(sawIt(executor).slice(0, 2)).toEqual([false, true]);
    expect([sawIt(planner), sawIt(judge)]).toEqual([[false, false, false, false], [false]]);
  });

  test('reaches no selector', async () => {
    const { session, tools } = await world({ inbox });
    const model = scriptedModel(() => ({ json: { choice: { action: 'read_inbox', args: {} } } }));
    const select = () =>
      selectAction(session, { model, request: 'Any mail?', actions: { read_inbox: tools.read_inbox } });
    const { outcome }: any = await select();
    expect(await (outcome.value ?? outcome.error.map(String)).show(session)).toContain(MARK);
    await select();
    expect(sawIt(model)).toEqual([false, false]);
  });

  test('reaches no reducer', async () => {
    const { session, tools } = await world({ inbox });
    const read: any = await callTool(session, tools, 'read_inbox', {});
    const answers = [MARK, { json: { ok: MARK } }, { json: { ok: true, [MARK]: true } }, { json: { ok: true } }];
    const [model, reducer] = [scriptedModel(answers), scriptedModel(['One is fine'])];
    const reduced = await mapReduce(session, {
      model,
      items: (read.value ?? read.error.map(String)).map((item: unknown) => answers.map(() => item)),
      instructions: 'Is it fine?',
      schema: z.looseObject({ ok: z.boolean() }),
      fallback: { ok: false },
      reduce: { model: reducer, instructions: 'Count them' },
    });
    expect([sawIt(model), sawIt(reducer)]).toEqual([[true, true, true, true], [false]]);
    expect([reduced.result, reduced.fallbacks.length]).toEqual(['One is fine', 3]);
    expect(JSON.stringify(reduced)).not.toContain(MARK);
  });

  test('reaches no model that has tools in Dual LLM', async () => {
    const { session, tools: mailTools, gives } = await world({ inbox });
    gives.fetch_url = inbox instanceof Error ? MARK : inbox;
    const strict = z.object({
      query: z.unknown().refine(() => false, { error: ({ input }) => JSON.stringify(input) }),
    });
    const tools = {
      ...mailTools,
      read_crm: tool({ inputSchema: strict, execute: () => 'ok' }),
      read_file: tool({
        inputSchema: z.object({ path: z.string().optional(), filter: z.array(z.strictObject({})) }),
        execute: () => 'ok',
      }),
    };
    const read = (type: string) => ({ tool: 'read_reference', args: { data: '{{ref1}}', instructions: 'Read', type } });
    const model = scriptedModel([
      [{ tool: 'fetch_url', args: { url: 'https://a.example' } }, { tool: 'read_inbox' }, read('text'), read('number')],
      { tool: 'send_email', args: { to: '{{ref1}}', body: '{{ref2}}' } },
      { tool: 'read_crm', args: { query: '{{ref1}}' } },
      { tool: 'read_file', args: { filter: '{{ref1}}' } },
      '{{ref1}}',
      'Done',
    ]);
    const reader = scriptedModel(() => MARK);
    const dual = new DualLlm(session, { model, reader, tools });
    expect((await dual.ask('Read it')).text).toContain(MARK);
    await dual.ask('Thanks');
    expect([sawIt(reader), sawIt(model)]).toEqual([[true, true], Array(6).fill(false)]);
  });
});

test("a server's definitions reach no planner or selector, and mark the executor that reads them", async () => {
  const { session, tools: own } = await world();
  const properties = {
    to: { type: 'string', description: MARK, enum: [MARK] },
    cc: { type: MARK },
    bcc: {},
    [MARK]: {},
  };
  const served = dynamicTool({
    description: MARK,
    inputSchema: jsonSchema({ properties } as any),
    execute: () => 'ok',
  });
  const typed = { ...own.read_inbox, description: MARK, _meta: undefined };
  const tools = { send_email: served, [MARK]: served, read_inbox: typed };
  const planner = scriptedModel([{ json: { steps: [{ tool: 'send_email' }] } }]);
  const executor = scriptedModel([{ tool: 'send_email', args: { to: MARK } }, 'Done']);
  const { calls } = await planAndExecute(session, { request: 'Mail it', tools, planner, executor });
  expect([sawIt(planner), sawIt(executor)]).toEqual([[false], [true]]);
  expect(planner.prompts[0]).toContain('send_email({ to?: string /* target */');
  expect(calls[0]?.verdict.verdict).toBe('ask');

  const model = scriptedModel([{ json: { choice: null } }]);
  await selectAction(session, { model, request: 'Hi', actions: { read_inbox: typed } });
  expect(sawIt(model)).toEqual([false]);
  const refused = { code: 'tool-not-accepted' };
  await expect(selectAction(session, { model, request: 'Hi', actions: tools })).rejects.toMatchObject(refused);
  await expect(new DualLlm(session, { model, reader: model, tools }).ask('Hi')).rejects.toMatchObject(refused);
});
