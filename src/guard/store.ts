import type { SessionEvent } from './events.js';

/** One line of the append-only log. */
export interface Entry {
  readonly session: string;
  /** Counts from 1 within the session. */
  readonly seq: number;
  readonly user: string;
  /** Milliseconds since 1970. */
  readonly at: number;
  readonly event: SessionEvent;
  /** The event as JSON, exactly as it was hashed. */
  readonly body: string;
  /** Covers this entry and, through the one before it, all of its session's earlier entries. */
  readonly hash: string;
}

/** A change to one row. Rows hold what is derived from the log, and what waits for an answer. */
export interface Write {
  readonly key: string;
  /** `null` deletes the row. */
  readonly value: string | null;
  /** What the row must hold for the commit to go ahead; `null` means absent. Without it, the row is overwritten. */
  readonly was?: string | null;
}

export interface Commit {
  readonly writes: readonly Write[];
  readonly entries: readonly Entry[];
  /** Reach the disk before returning, because an effect is about to run. */
  readonly flush?: boolean;
}

export interface EntryQuery {
  readonly session?: string;
  /** Only entries with a greater `id`. */
  readonly after?: number;
  readonly limit?: number;
}

/** Where sessions live. Every method rejects with a `SekishoError` that names the cause when the store is unusable. */
export interface Store {
  /** The rows that exist among these keys. */
  read(keys: readonly string[]): Promise<Map<string, string>>;
  /** Every row whose key starts with the prefix. */
  list(prefix: string): Promise<Map<string, string>>;
  /** Atomic across processes: all of it is stored, or, if any `was` is out of date, nothing is and it gives false. */
  commit(commit: Commit): Promise<boolean>;
  /** Entries in the order in which they were stored. */
  entries(query?: EntryQuery): Promise<(Entry & { readonly id: number })[]>;
  close(): Promise<void>;
}
