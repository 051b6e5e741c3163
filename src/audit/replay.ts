import type { TranscriptLine } from '../config/transcript.js';
import { Guard } from '../guard/guard.js';
import type { Session } from '../guard/session.js';
import type { Settings } from '../guard/settings.js';
import type { Verdict } from '../kernel/verdict.js';
import { MemoryStore } from '../store/memory.js';

export type Replayed = Verdict & { readonly session: string; readonly tool: string };

/** Decides each call of a transcript. It runs nothing, approves nothing and writes nothing to disk. */
export async function* replay(settings: Settings, lines: Iterable<TranscriptLine>): AsyncGenerator<Replayed> {
  const worlds = new Map<string | undefined, Guard>();
  const sessions = new Map<string, Session>();
  // A session stays in the world of its first line unless a line names another.
  const homes = new Map<string, string | undefined>();
  let calls = 0;
  for (const line of lines) {
    const world = line.world ?? homes.get(line.session);
    homes.set(line.session, world);
    // The clock stands still, so that the size of the file cannot expire a plan.
    const guard = worlds.get(world) ?? new Guard(settings, new MemoryStore({ log: false }), { now: () => 0 });
    worlds.set(world, guard);
    const key = JSON.stringify([world, line.session]);
    const session = sessions.get(key) ?? (await guard.open({ id: line.session, user: line.user }));
    sessions.set(key, session);

    if (line.request !== undefined) await session.request(line.request);
    if (line.plan) await session.plan({ plan: line.plan, by: line.by ?? 'agent' });
    if (line.tool === undefined) continue;
    const call = { tool: line.tool, args: line.args ?? {}, id: String(++calls) };
    const { verdict } = await session.admit(call, { dry: true });
    const failed = line.error !== undefined;
    if (verdict.verdict === 'allow' || failed || line.result !== undefined) {
      await session.record(call, { status: failed ? 'failed' : 'done', value: line.result });
    }
    yield { session: line.session, tool: line.tool, ...verdict };
  }
}
