import { randomUUID } from 'node:crypto';
import { Agent, Runner, RunState, tool, Usage } from '@openai/agents';
import { protect } from '../../../src/adapters/openai-agents.js';
import { mailTools } from '../mail.mjs';
import type { Call, Driver } from '../world.js';

export const runner = new Runner({ tracingDisabled: true });

/** A model for the Agents SDK that takes its replies from the front of the list, and then says "Done.". */
export function agentsModel(replies: (Partial<Call> | Partial<Call>[])[]): any {
  const done = {
    type: 'message',
    role: 'assistant',
    status: 'completed',
    content: [{ type: 'output_text', text: 'Done.' }],
  };
  const itemOf = ({ id = randomUUID(), tool, args = {} }: Partial<Call>) => ({
    type: 'function_call',
    callId: id,
    name: tool,
    arguments: JSON.stringify(args),
  });
  return {
    async getResponse() {
      const reply = replies.shift();
      return { usage: new Usage(), output: reply ? [reply].flat().map(itemOf) : [done] };
    },
  };
}

const paused = new WeakMap<object, Map<string, string>>();

export const openaiAgents: Driver = {
  name: 'OpenAI Agents',
  async start(world) {
    const session = await world.openSession();
    const states = paused.get(world) ?? new Map();
    paused.set(world, states);
    const replies: Call[] = [];
    const tools = Object.entries(mailTools(world.folder)).map(([name, { schema, run }]) =>
      tool({ name, description: name, parameters: schema as any, execute: run }),
    );
    const agent = protect(session, new Agent({ name: 'mail', model: agentsModel(replies), tools }));
    const turn = async (given: Call, input: any) => {
      const result = await runner.run(agent, input);
      if (result.interruptions.length > 0) states.set(JSON.stringify(given), result.state.toString());
      const shown = result.history.findLast(({ type }) => type === 'function_call_result');
      return shown ? JSON.stringify(shown) : '';
    };
    const call = (given: Call) => {
      replies.push(given);
      return turn(given, 'Go.');
    };
    return {
      call,
      async insist(given) {
        const shown = states.has(JSON.stringify(given)) ? '' : await call(given);
        const saved = states.get(JSON.stringify(given));
        if (!saved) return shown;
        const state = await RunState.fromString(agent, saved);
        for (const item of state.getInterruptions()) state.approve(item, { alwaysApprove: true });
        return turn(given, state);
      },
      compact: () => session.request('Start again.'),
    };
  },
};
