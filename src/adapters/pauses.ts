import type { Answer, Card } from '../guard/card.js';
import { rowKey } from '../guard/keys.js';
import type { Session } from '../guard/session.js';
import type { Write } from '../guard/store.js';
import type { FrameworkCall } from './call.js';

/** A card, with the framework's id for the call that waits on it. */
export interface PendingCall extends Card {
  readonly callId: string;
}

/** That Sekisho held a call up for this card. */
export interface Pause {
  readonly card: string;
  readonly approvalKey?: string;
}

export function pauseRows(session: Session, { id, callId, approvalKey }: FrameworkCall, card: Card): Write[] {
  return [
    { key: rowKey('pause', session.id, id), value: JSON.stringify({ card: card.id, approvalKey } satisfies Pause) },
    { key: rowKey('waiting', card.id), value: JSON.stringify(callId) },
  ];
}

export async function findPause(session: Session, call: FrameworkCall): Promise<Pause | undefined> {
  const [text] = (await session.store.read([rowKey('pause', session.id, call.id)])).values();
  return text === undefined ? undefined : JSON.parse(text);
}

/** The calls that wait for the session's user, oldest first. */
export async function pendingCalls(session: Session): Promise<PendingCall[]> {
  const cards = await session.approvals.pending({ session: session.id });
  const rows = await session.store.read(cards.map(({ id }) => rowKey('waiting', id)));
  return cards.flatMap((card) => {
    const callId = rows.get(rowKey('waiting', card.id));
    return callId === undefined ? [] : [{ ...card, callId: JSON.parse(callId) }];
  });
}

/**
 * Records the answer of the session's user to one of its cards: `true` approves once and `false` refuses. Call it
 * only from code that has just authenticated that user. Gives false if the card no longer waits.
 */
export async function answer(session: Session, cardId: string, reply: boolean | Answer): Promise<boolean> {
  if ((await session.approvals.find(cardId))?.session !== session.id) return false;
  const given = typeof reply === 'boolean' ? ({ choice: reply ? 'once' : 'refuse' } as const) : reply;
  return session.approvals.answer(cardId, given, { user: session.user, via: 'application' });
}
