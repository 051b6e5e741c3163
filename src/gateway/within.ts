import { setTimeout as sleep } from 'node:timers/promises';

/** Waits for the work, but no longer than this. The work goes on. */
export async function within(ms: number, work: Promise<unknown>): Promise<void> {
  const stop = new AbortController();
  await Promise.race([work, sleep(ms, undefined, { signal: stop.signal })]).finally(() => stop.abort());
}
