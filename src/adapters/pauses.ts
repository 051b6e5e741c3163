import type { Answer, Card } from '../guard/card.js';
import { rowKey } from '../guard/keys.js';
import type { Session } from '../guard/session.js';
import type { Write } from '../guard/store.js';
import type { Label } from '../kernel/label.js';
import type { FrameworkCall } from './call.js';

/** A card, with the framework's id for the call that waits on it. */
export interface PendingCall extends Card {
  readonly callId: string;
}

/** That a call was held up. Only this, and never a history, shows that there was a pause. */
export interface Pause {
  /** Absent when only the tool's own setting asked for the pause. */
  readonly card?: string;
  readonly approvalKey?: string;
  readonly label: Label;
}

/** The rows that record a pause. */
export function pauseRows(session: Session, call: FrameworkCall, card: Card | undefined, label: Label): Write[] {
  const pause: Pause = { card: card?.id, approvalKey: call.approvalKey, label };
  const waiting = card ? [{ key: rowKey('waiting', card.id), value: JSON.stringify(call.callId) }] : [];
  return [{ key: rowKey('pause', session.id, call.id), value: JSON.stringify(pause) }, ...waiting];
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
