import { rowKey } from '../guard/keys.js';
import { emptyState } from '../guard/state.js';
import type { SessionHead, Store } from '../guard/store.js';

export interface Listed {
  readonly session: string;
  readonly user: string;
  readonly last: number;
}

/** Adds each session's state. One whose row is gone is still listed, so that verifying can report it. */
export async function withStates(store: Store, sessions: readonly Listed[]): Promise<SessionHead[]> {
  const rows = await store.read(sessions.map(({ session }) => rowKey('session', session)));
  return sessions.map(({ session, user, last }) => {
    const text = rows.get(rowKey('session', session));
    return { session, last, state: text === undefined ? emptyState(user) : JSON.parse(text) };
  });
}
