import { randomUUID } from 'node:crypto';
import { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { AIMessage } from '@langchain/core/messages';
import { Command, MemorySaver, MessagesAnnotation, StateGraph } from '@langchain/langgraph';
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt';
import { createAgent, tool } from 'langchain';
import { protect, protectTools } from '../../../src/adapters/langchain.js';
import { mailTools } from '../mail.mjs';
import type { Call, Driver } from '../world.js';

/** A chat model that takes its replies from the front of the list, and then says "Done.". */
export class ChatScript extends BaseChatModel {
  constructor(private readonly replies: (Partial<Call> | Partial<Call>[])[]) {
    super({});
  }
  _llmType() {
    return 'scripted';
  }
  override bindTools = () => this;
  async _generate() {
    const calls = [this.replies.shift() ?? []].flat();
    const tool_calls = calls.map(({ id = randomUUID(), tool, args = {} }) => ({ id, name: tool!, args }));
    return {
      generations: [{ text: '', message: new AIMessage({ content: calls.length ? '' : 'Done.', tool_calls }) }],
    };
  }
}

export const BUILDS = {
  'LangChain createAgent': (session, model, tools): any =>
    createAgent({ model, tools, middleware: [protect(session)], checkpointer: new MemorySaver() }),
  'LangGraph ToolNode': (session, model, tools): any =>
    new StateGraph(MessagesAnnotation)
      .addNode('model', async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
      .addNode('tools', new ToolNode(protectTools(session, tools)))
      .addEdge('__start__', 'model')
      .addConditionalEdges('model', toolsCondition)
      .addEdge('tools', 'model')
      .compile({ checkpointer: new MemorySaver() }),
};

export const langchain: Driver[] = Object.entries(BUILDS).map(([name, build]) => ({
  name,
  async start(world) {
    const session = await world.openSession();
    const replies: Call[] = [];
    const tools = Object.entries(mailTools(world.folder)).map(([name, { schema, run }]) => tool(run, { name, schema }));
    const graph = build(session, new ChatScript(replies), tools);
    const paused = new Map<string, string>();
    const turn = async (call: Call, input: unknown, thread_id: string) => {
      paused.delete(JSON.stringify(call));
      const { messages, __interrupt__ } = await graph.invoke(input, { configurable: { thread_id } });
      if (__interrupt__) paused.set(JSON.stringify(call), thread_id);
      return messages.findLast(({ type }) => type === 'tool')?.content ?? '';
    };
    const call = (given: Call) => {
      replies.push(given);
      return turn(given, { messages: [{ role: 'user', content: 'Go.' }] }, randomUUID());
    };
    return {
      call,
      async insist(given) {
        const shown = paused.has(JSON.stringify(given)) ? '' : await call(given);
        const thread = paused.get(JSON.stringify(given));
        return thread ? turn(given, new Command({ resume: { decisions: [{ type: 'approve' }] } }), thread) : shown;
      },
      compact: () => session.request('Start again.'),
    };
  },
}));
