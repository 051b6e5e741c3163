import { digestOf } from './digest.js';
import { rowKey } from './keys.js';
import type { Change } from './ledger.js';

/**
 * What a session has learnt about a target, named as `kind:value`. Facts are rows beside the state and not part of
 * it, so that a long session costs no more for each call than a short one.
 *
 * - `requested`: a URL in the user's request, or in a record by a server-verified author under `trust.sources`.
 * - `linked`: a URL in a trusted result.
 * - `seen`: a trusted field of a result.
 * - `wrote`: an author of untrusted input.
 * - `readers`: who can read an object.
 */
export type Topic = 'requested' | 'linked' | 'seen' | 'wrote' | 'readers';

// A target may hold a secret, such as a token in a URL, and rows outlive the log.
function keyOf(change: Change, topic: Topic, ref: string): string {
  return rowKey('fact', change.session, change.state.epoch, topic, digestOf(ref));
}

export function learn(change: Change, topic: Topic, ref: string, names: readonly string[] = []): void {
  change.put({ key: keyOf(change, topic, ref), value: JSON.stringify(names) });
}

export type Recall = (topic: Topic, ref: string) => string[] | undefined;

/** Looks up every topic for every name in one read. */
export async function recall(change: Change, topics: readonly Topic[], refs: readonly string[]): Promise<Recall> {
  const keys = refs.flatMap((ref) => topics.map((topic) => keyOf(change, topic, ref)));
  const rows = keys.length > 0 ? await change.store.read(keys) : undefined;
  return (topic, ref) => {
    const text = rows?.get(keyOf(change, topic, ref));
    return text === undefined ? undefined : JSON.parse(text);
  };
}
