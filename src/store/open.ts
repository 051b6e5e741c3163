import type { Store } from '../guard/store.js';

/** Opens `memory` or the SQLite file at an absolute path. Each driver is loaded only when it is used. */
export async function openStore(location: string): Promise<Store> {
  if (location === 'memory') return new (await import('./memory.js')).MemoryStore();
  return new (await import('./sqlite.js')).SqliteStore(location);
}
