import { generateText, Output, stepCountIs, tool } from 'ai';
import { createGuard } from 'sekisho';
import { DualLlm, mapReduce, planAndExecute, selectAction } from 'sekisho/patterns';
import { type Reply, scriptedModel } from 'sekisho/testing';
import { z } from 'zod';
import { type Row, race } from './measure.js';

const BODY = 'The quarterly figures are attached, and the meeting has moved to Friday. '.repeat(28);
const TO = 'ann@example.org';
const CONCURRENCY = 8;

const tools = {
  read_note: tool({ inputSchema: z.object({ page: z.int().min(0).max(99) }), execute: () => BODY }),
  send_email: tool({ inputSchema: z.object({ to: z.string(), body: z.string() }), execute: () => 'Sent.' }),
};

/** The models answer at once, so each figure is all overhead. The peer does the same job with the AI SDK alone. */
export async function run(): Promise<Row[]> {
  const guard = await createGuard({
    config: {
      store: 'memory',
      tools: {
        read_note: { reads: ['untrusted', 'private'], effect: 'none' },
        send_email: { reads: [], effect: 'send', targets: { to: 'address' } },
      },
    },
  });
  const rows: Row[] = [];
  const compare = async (what: string, rounds: number, jobs: Record<'sekisho' | 'bare', () => unknown>) => {
    const { sekisho, bare } = await race(jobs, rounds);
    rows.push({ what, unit: 'ms', sekisho, peer: { name: 'AI SDK, unguarded', value: bare } });
  };
  const request = `Mail my notes to ${TO}`;
  const loop = (script: Reply[]) =>
    generateText({ model: scriptedModel(script), prompt: request, tools, stopWhen: stepCountIs(script.length) });

  const read = { tool: 'read_note', args: { page: 1 } };
  const choice = { json: { choice: { action: read.tool, args: read.args } } };
  const actions = { read_note: tools.read_note };
  await compare('Action-Selector, one request', 100, {
    sekisho: async () => selectAction(await guard.open(), { model: scriptedModel([choice]), request, actions }),
    bare: () => loop([read]),
  });

  for (const count of [4, 40]) {
    const script = (body: string): Reply[] => [
      ...Array(count - 1).fill(read),
      { tool: 'send_email', args: { to: TO, body } },
      'Done.',
    ];
    const plan = { json: { steps: [{ tool: 'send_email', args: { to: TO } }], reads: ['read_note'] } };
    const bare = () => loop(script(BODY));
    await compare(`Plan-Then-Execute, ${count} calls`, 400 / count, {
      sekisho: async () => {
        const models = { planner: scriptedModel([plan]), executor: scriptedModel(script(BODY)) };
        return planAndExecute(await guard.open(), { request, tools, ...models });
      },
      bare,
    });
    await compare(`Dual LLM, ${count} calls`, 400 / count, {
      sekisho: async () => {
        const model = scriptedModel(script('{{ref1}}'));
        return new DualLlm(await guard.open(), { model, reader: model, tools }).ask(request);
      },
      bare,
    });
  }

  const schema = z.object({ urgent: z.boolean(), topic: z.enum(['billing', 'outage', 'other']) });
  const fallback = { urgent: false, topic: 'other' } as const;
  const answering = () => scriptedModel(() => ({ json: fallback }));
  for (const count of [100, 1000]) {
    const items = Array<string>(count).fill(BODY);
    const job = { items, schema, fallback, instructions: 'Classify it.', concurrency: CONCURRENCY };
    await compare(`Map-Reduce, ${count} items of 2 KB`, 5, {
      sekisho: async () => mapReduce(await guard.open(), { ...job, model: answering(), reduce: (all) => all.length }),
      bare: () => {
        const [model, output, queue] = [answering(), Output.object({ schema }), items.values()];
        const worker = async () => {
          for (const prompt of queue) await generateText({ model, system: job.instructions, prompt, output });
        };
        return Promise.all(Array.from({ length: CONCURRENCY }, worker));
      },
    });
  }
  await guard.close();
  return rows;
}
