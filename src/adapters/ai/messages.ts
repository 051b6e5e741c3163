import type { ModelMessage, ToolApprovalResponse, ToolResultPart } from 'ai';
import type { Session } from '../../guard/session.js';
import { frameworkCall } from '../call.js';
import { type History, plainContent, type Shown } from '../history.js';
import { answer, findPause, type Pause } from '../pauses.js';

/** Reads the AI SDK's messages. Nothing in them is believed: they only say what to look up in the store. */

type Part = Exclude<ModelMessage['content'], string>[number];

function partsOf(messages: readonly ModelMessage[]): Part[] {
  return messages.flatMap(({ content }): Part[] => (typeof content === 'string' ? [] : content));
}

export function contentOf(output: ToolResultPart['output']): unknown {
  return output.type === 'content' ? plainContent(output.value) : 'value' in output ? output.value : output;
}

/** A denial holds at most the user's own reason, so it is no result. */
export function resultsIn(messages: readonly ModelMessage[]): Shown[] {
  return partsOf(messages).flatMap((part) =>
    part.type === 'tool-result' && part.output.type !== 'execution-denied'
      ? [{ callId: part.toolCallId, tool: part.toolName, content: contentOf(part.output) }]
      : [],
  );
}

export function historyOf(messages: readonly ModelMessage[]): Required<History> {
  return {
    results: resultsIn(messages),
    hasAnswers: messages.some(({ role }) => role === 'assistant'),
    hasFiles: partsOf(messages.filter(({ role }) => role === 'user')).some(({ type }) => type !== 'text'),
  };
}

/** Whether the SDK is about to run this call because the history says that it was approved. */
export function isResumed(messages: readonly ModelMessage[], callId: string): boolean {
  const last = partsOf(messages.slice(-1));
  if (last.some((part) => part.type === 'tool-result' && part.toolCallId === callId)) return false;
  const answered = new Set(responsesIn(last).map(({ approvalId }) => approvalId));
  const isAnswered = (part: Part): boolean =>
    part.type === 'tool-approval-request' && part.toolCallId === callId && answered.has(part.approvalId);
  return answered.size > 0 && partsOf(messages).some(isAnswered);
}

/**
 * The messages with which to go on after a pause. Each call that Sekisho paused is handed back to it, and runs only
 * if its card was approved. A pause that only the application asked for is left to it.
 */
export async function resume(session: Session, messages: readonly ModelMessage[]): Promise<ModelMessage[]> {
  const content = (await pausesIn(session, messages))
    .filter(({ pause, response }) => pause && !response)
    .map(({ approvalId }): ToolApprovalResponse => ({ type: 'tool-approval-response', approvalId, approved: true }));
  const last = messages.at(-1);
  if (content.length === 0) return [...messages];
  // The SDK acts only on the responses in the last message.
  return last?.role === 'tool'
    ? messages.with(-1, { ...last, content: [...last.content, ...content] })
    : [...messages, { role: 'tool', content }];
}

/** A history cannot approve, but it can refuse: that closes a card which would otherwise wait until it expired. */
export async function closeDenied(session: Session, messages: readonly ModelMessage[]): Promise<void> {
  for (const { pause, response } of await pausesIn(session, messages)) {
    if (pause && response?.approved === false) await answer(session, pause.card, false);
  }
}

/** The approval requests of the model's latest turn. */
async function pausesIn(
  session: Session,
  messages: readonly ModelMessage[],
): Promise<{ approvalId: string; pause?: Pause; response?: ToolApprovalResponse }[]> {
  const parts = partsOf(messages.slice(messages.findLastIndex(({ role }) => role !== 'tool')));
  const calls = new Map(parts.filter((part) => part.type === 'tool-call').map((call) => [call.toolCallId, call]));
  const responses = new Map(responsesIn(parts).map((response) => [response.approvalId, response]));
  const requests = parts.filter((part) => part.type === 'tool-approval-request');
  return Promise.all(
    requests.map(async ({ approvalId, toolCallId }) => {
      const call = calls.get(toolCallId);
      const pause = call && (await findPause(session, frameworkCall(toolCallId, call.toolName, call.input)));
      return { approvalId, pause, response: responses.get(approvalId) };
    }),
  );
}

function responsesIn(parts: readonly Part[]): ToolApprovalResponse[] {
  return parts.filter((part) => part.type === 'tool-approval-response');
}
