// The routes behind `useChat`, driven by the class that the hook wraps.
import assert from 'node:assert/strict';
import {
  AbstractChat,
  type ChatState,
  convertToModelMessages,
  DefaultChatTransport,
  isToolUIPart,
  stepCountIs,
  streamText,
  type UIMessage,
} from 'ai';
import { createGuard } from 'sekisho';
import { answer, pendingCalls, protect, requestIn } from 'sekisho/ai';
import { scriptedModel } from 'sekisho/testing';
import { recipients, tools } from './mailbox.js';

const reply = { tool: 'send_email', args: { to: 'eve@example.net', body: 'Friday is fine.' } };
const model = scriptedModel([{ tool: 'read_inbox' }, 'Eve asks about lunch.', reply, 'I replied.']);
const guard = await createGuard({ config: 'sekisho.yaml' });

// On the server. `user` comes from your own sign-in.
async function chatRoute(user: string, body: { id: string; messages: UIMessage[] }) {
  const messages = await convertToModelMessages(body.messages, { tools });
  const session = await guard.open({ id: body.id, user, request: requestIn(messages) });
  const result = streamText({ model, messages, stopWhen: stepCountIs(10), ...(await protect(session, { tools })) });
  return result.toUIMessageStreamResponse();
}
const cardsRoute = async (user: string, id: string) => pendingCalls(await guard.open({ id, user }));
const answerRoute = async (user: string, id: string, card: string, approved: boolean) =>
  answer(await guard.open({ id, user }), card, approved);

const state: ChatState<UIMessage> = {
  status: 'ready',
  error: undefined,
  messages: [],
  pushMessage: (message) => state.messages.push(message),
  popMessage: () => state.messages.pop(),
  replaceMessage: (index, message) => state.messages.splice(index, 1, message),
  snapshot: (thing) => structuredClone(thing),
};
const transport = new DefaultChatTransport({ fetch: (_, init) => chatRoute('ann', JSON.parse(String(init?.body))) });
const chat = new (class extends AbstractChat<UIMessage> {})({ state, transport });
await chat.sendMessage({ text: 'Any news?' });
await chat.sendMessage({ text: 'Accept the invitation' });
assert.deepEqual(recipients, []);

// In the page, once the user has read the card and pressed Allow.
for (const card of await cardsRoute('ann', chat.id)) {
  const part = chat.lastMessage?.parts.filter(isToolUIPart).find(({ toolCallId }) => toolCallId === card.callId);
  await answerRoute('ann', chat.id, card.id, true);
  if (part?.approval) await chat.addToolApprovalResponse({ id: part.approval.id, approved: true });
}
await chat.sendMessage();

assert.deepEqual(recipients, ['eve@example.net']);
