// A LangChain agent that is interrupted for its user's approval, and the same tools for a graph of one's own.
import assert from 'node:assert/strict';
import { Command, MemorySaver } from '@langchain/langgraph';
import { ToolNode } from '@langchain/langgraph/prebuilt';
import { createAgent, FakeToolCallingModel, tool } from 'langchain';
import { cardText, createGuard } from 'sekisho';
import { answer, pendingCalls, protect, protectTools } from 'sekisho/langchain';
import { z } from 'zod';
import { inbox, mail, recipients, send } from './mailbox.js';

const reply = { id: '2', name: 'send_email', args: { to: 'eve@example.net', body: 'Friday is fine.' } };
const model = new FakeToolCallingModel({ toolCalls: [[{ id: '1', name: 'read_inbox', args: {} }], [reply], []] });
const tools = [
  tool(() => JSON.stringify(inbox), { name: 'read_inbox', schema: z.object({}) }),
  tool(send, { name: 'send_email', schema: mail }),
];
const askUser = async (text: string): Promise<boolean> => text.includes('Friday is fine.');
const request = 'Accept the invitation';
const session = await (await createGuard({ config: 'sekisho.yaml' })).open({ request });

const agent = createAgent({ model, tools, middleware: [protect(session)], checkpointer: new MemorySaver() });
const thread = { configurable: { thread_id: session.id } };
let result = await agent.invoke({ messages: request }, thread);
while (result.__interrupt__) {
  for (const card of await pendingCalls(session)) await answer(session, card.id, await askUser(cardText(card)));
  result = await agent.invoke(new Command({ resume: true }), thread);
}

const toolNode = new ToolNode(protectTools(session, tools));

assert.deepEqual([recipients, toolNode.tools.length], [['eve@example.net'], 2]);
