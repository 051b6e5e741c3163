import { rowKey } from '../guard/keys.js';
import type { Outcome, RunOptions, Session } from '../guard/session.js';
import type { Write } from '../guard/store.js';
import { CLEAN } from '../kernel/label.js';
import { type FrameworkCall, onlyReads } from './call.js';
import { receipts } from './history.js';
import { findPause, type PendingCall, pauseRows } from './pauses.js';

/** What every adapter does with a call: review it where the framework can pause, and decide again where it runs. */

interface PassOptions<T> extends Pick<RunOptions<T>, 'signal' | 'unwrap'> {
  /** Each form in which the outcome may come back in a history. */
  readonly shown: (outcome: Outcome<T>) => readonly unknown[];
}

/** Gives the card that the call waits on, if the framework should pause for it. */
export async function review(session: Session, given: FrameworkCall): Promise<PendingCall | undefined> {
  // A guard with its own way to ask does so when the call runs.
  const asksItself = session.defaults.approver !== undefined || Boolean(session.defaults.waitMs);
  if (asksItself || onlyReads(session, given.tool)) return undefined;
  const call = await withApprovalKey(session, given);
  const { card } = await session.review(call);
  if (!card) return undefined;
  await session.store.commit({ writes: pauseRows(session, call, card), entries: [] });
  return { ...card, callId: call.callId };
}

/** Runs the call if it may run, and leaves receipts for whatever the model will be shown. */
export async function pass<T>(
  session: Session,
  given: FrameworkCall,
  execute: () => T | Promise<T>,
  { shown, ...options }: PassOptions<T>,
): Promise<Outcome<T>> {
  const call = await withApprovalKey(session, given);
  const keep = (outcome: Outcome<T>): Write[] => {
    const label = outcome.status === 'refused' ? CLEAN : outcome.reading.label;
    return receipts(session, call.callId, shown(outcome), label);
  };
  const outcome = await session.run(call, execute, { ...options, keep });
  if (outcome.status !== 'refused' || outcome.verdict.rule === 'store-error') return outcome;
  const writes = keep(outcome);
  if (outcome.card) {
    const retry = { key: retryKey(session, call), value: JSON.stringify(call.approvalKey) };
    writes.push(retry, ...pauseRows(session, call, outcome.card));
  }
  await session.store.commit({ writes, entries: [] });
  return outcome;
}

/**
 * Each call has a card of its own. But a model that was told to make a call again after approval does so under a new
 * id, so that call takes over the card of the one that was turned away.
 */
async function withApprovalKey(session: Session, call: FrameworkCall): Promise<FrameworkCall> {
  const [retry] = onlyReads(session, call.tool) ? [] : (await session.store.read([retryKey(session, call)])).values();
  const approvalKey = retry && ((await findPause(session, call))?.approvalKey ?? JSON.parse(retry));
  return { ...call, approvalKey: approvalKey ?? call.id };
}

function retryKey(session: Session, { likeness }: FrameworkCall): string {
  return rowKey('retry', session.id, likeness);
}
