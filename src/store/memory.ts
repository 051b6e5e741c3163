import type { Commit, Entry, EntryQuery, Store } from '../guard/store.js';

/** A store for one process, gone when it ends. */
export class MemoryStore implements Store {
  readonly #rows = new Map<string, string>();
  readonly #entries: (Entry & { id: number })[] = [];

  constructor(private readonly options: { readonly log: boolean } = { log: true }) {}

  async read(keys: readonly string[]): Promise<Map<string, string>> {
    const found = new Map<string, string>();
    for (const key of keys) {
      const value = this.#rows.get(key);
      if (value !== undefined) found.set(key, value);
    }
    return found;
  }

  async list(prefix: string): Promise<Map<string, string>> {
    return new Map([...this.#rows].filter(([key]) => key.startsWith(prefix)));
  }

  async commit({ writes, entries }: Commit): Promise<boolean> {
    if (writes.some(({ key, was }) => was !== undefined && was !== (this.#rows.get(key) ?? null))) return false;
    for (const { key, value } of writes) {
      if (value === null) this.#rows.delete(key);
      else this.#rows.set(key, value);
    }
    if (this.options.log) for (const entry of entries) this.#entries.push({ ...entry, id: this.#entries.length + 1 });
    return true;
  }

  async entries({ session, after = 0, limit }: EntryQuery = {}): Promise<(Entry & { id: number })[]> {
    return this.#entries
      .filter((entry) => entry.id > after && entry.session === (session ?? entry.session))
      .slice(0, limit);
  }

  async close(): Promise<void> {}
}
