// A run that pauses for its user, in the agent loop and in a stream.
import assert from 'node:assert/strict';
import { type ModelMessage, streamText, ToolLoopAgent } from 'ai';
import { cardText, createGuard } from 'sekisho';
import { answer, pendingCalls, protect, resume } from 'sekisho/ai';
import { scriptedModel } from 'sekisho/testing';
import { recipients, tools } from './mailbox.js';

const reply = { tool: 'send_email', args: { to: 'eve@example.net', body: 'Friday is fine.' } };
const model = scriptedModel([{ tool: 'read_inbox' }, reply, 'I replied.']);
const askUser = async (text: string): Promise<boolean> => text.includes('Friday is fine.');

const request = 'Accept the invitation';
const guard = await createGuard({ config: 'sekisho.yaml' });
const session = await guard.open({ request });
let messages: ModelMessage[] = [{ role: 'user', content: request }];

const agent = new ToolLoopAgent({ model, ...(await protect(session, { tools })) });
const paused = await agent.generate({ messages });

for (const card of await pendingCalls(session)) await answer(session, card.id, await askUser(cardText(card)));

messages = await resume(session, [...messages, ...paused.response.messages]);
const result = streamText({ model, messages, ...(await protect(session, { tools })) });

assert.deepEqual([await result.text, recipients], ['I replied.', ['eve@example.net']]);
