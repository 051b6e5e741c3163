import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freshLocation, SQL_STORES } from '../../test/stores.js';
import { ROOT, tempFolder, testGuard } from '../../test/support.js';
import { verify } from './verify.js';

const CHILD = join(ROOT, 'test/store-child.mjs');

function start(task: object) {
  const child = spawn(process.execPath, [CHILD, JSON.stringify(task)], { stdio: ['pipe', 'pipe', 'inherit'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  const ended = once(child, 'close').then(([code, signal]) => ({
    code,
    signal,
    last: output.trim().split('\n').at(-1)!,
  }));
  return { child, ended, ready: Promise.race([once(child.stdout, 'data'), ended]) };
}

async function together(tasks: object[]) {
  const children = tasks.map(start);
  await Promise.all(children.map(({ ready }) => ready));
  for (const { child } of children) child.stdin.write('go');
  return Promise.all(children.map(({ ended }) => ended));
}

function linesIn(file: string) {
  return readFileSync(file, 'utf8')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

describe.each(SQL_STORES)('processes that share a %s store', (kind) => {
  test('can all create it at once', async () => {
    const { config } = await testGuard();
    for (let round = 0; round < 3; round++) {
      const store = await freshLocation(kind);
      const ends = await together(Array(5).fill({ job: 'create', config: { ...config, store } }));
      expect(ends.map(({ code }) => code)).toEqual([0, 0, 0, 0, 0]);
      expect(await verify((await testGuard({ store })).store)).toEqual({ entries: 10, sessions: 5, faults: [] });
    }
  });

  test('run exactly one of 50 concurrent uses of one approval', async () => {
    const guard = await testGuard({ store: await freshLocation(kind), start: ['untrusted', 'private'] });
    const effects = join(tempFolder({ effects: '' }), 'effects');
    const call = { tool: 'send_email', args: { to: 'eve@example.net' } };
    const { card }: any = await (await guard.open({ id: 'shared' })).run(call, () => 0);
    await guard.approvals.answer(card.id, { choice: 'once' }, { user: 'local', via: 'test' });

    const task = { job: 'race', config: guard.config, session: 'shared', call, effects };
    const ends = await together([13, 13, 12, 12].map((times) => ({ ...task, times })));
    const rules = ends.flatMap(({ last }) => JSON.parse(last)).sort();
    expect(rules).toEqual(['approved', ...Array(49).fill('intent')]);
    expect(linesIn(effects)).toHaveLength(1);
    expect((await verify(guard.store)).faults).toEqual([]);
  });

  const kills = kind === 'sqlite' ? 200 : 40;
  test(`repeat no effect, drop no label and lose no event across ${kills} kills`, { timeout: 600_000 }, async () => {
    const guard = await testGuard({ store: await freshLocation(kind), trust: { targets: { path: ['./**'] } } });
    const delays = fc.sample(fc.noBias(fc.nat(60)), kills);
    const seen = { acks: 0, cutShort: 0 };

    async function lane(lane: string) {
      const folder = tempFolder({ effects: '', acks: '' });
      const files = { effects: join(folder, 'effects'), acks: join(folder, 'acks') };
      let [checkedAcks, checkedEffects] = [0, 0];
      // Its first life is not left to chance: it dies in the middle of an effect.
      for (let hangs = true; hangs || delays.length > 0; hangs = false) {
        const delay = hangs ? 1 : delays.pop()!;
        // It starts again at a round that it has been in, so that it retries finished and unfinished calls.
        const from = linesIn(files.acks).at(-1)?.round ?? 0;
        const { child, ready, ended } = start({ job: 'work', config: guard.config, lane, from, hangs, ...files });
        await ready;
        // A quarter may die as they open the store. The rest are at work first, however slow the machine is.
        const isIdle = () => (hangs ? linesIn(files.effects).length === 0 : linesIn(files.acks).length === checkedAcks);
        while (delay % 4 > 0 && child.exitCode === null && isIdle()) await sleep(5);
        await sleep(delay / 2);
        child.kill('SIGKILL');
        expect((await ended).signal).toBe('SIGKILL');

        // This is checked before the next life, which could otherwise put back what was lost.
        const [acks, effects] = [linesIn(files.acks), linesIn(files.effects)];
        for (const { session, tool, status, rule } of acks.slice(checkedAcks)) {
          const events = (await guard.store.entries({ session, tool })).map(({ event }) => event);
          expect(status === 'done' || rule === 'already-ran').toBe(true);
          expect(events).toContainEqual(expect.objectContaining(status === 'done' ? { type: 'result' } : { rule }));
          expect((await (await guard.open({ id: session })).standing()).label.sources).toEqual(['read_inbox']);
          seen.acks++;
        }
        for (const { session, tool } of effects.slice(checkedEffects)) {
          expect(await guard.store.entries({ session, tool, verdict: 'allow' })).toHaveLength(1);
          expect((await guard.markOn(join(guard.config.root, `${session}.txt`))).sources).toEqual(
            effects.some((it) => it.session === session && it.tool === 'write_file')
              ? ['read_inbox']
              : expect.anything(),
          );
          if ((await guard.store.entries({ session, tool, type: 'result' })).length === 0) seen.cutShort++;
        }
        expect(new Set(effects.map((effect) => JSON.stringify(effect))).size).toBe(effects.length);
        [checkedAcks, checkedEffects] = [acks.length, effects.length];
      }
    }

    await Promise.all(['a', 'b', 'c'].map(lane));
    expect((await verify(guard.store)).faults).toEqual([]);
    // Otherwise the kills missed the moments that matter.
    expect(seen.acks).toBeGreaterThan(kills / 2);
    expect(seen.cutShort).toBeGreaterThanOrEqual(3);
  });
});

test.skipIf(process.platform === 'win32')('a full disk refuses calls clearly and loses nothing', async () => {
  const store = await freshLocation('sqlite');
  const task = JSON.stringify({ job: 'fill', config: { ...(await testGuard()).config, store } });
  const { stdout } = spawnSync('sh', ['-c', 'ulimit -f 1024 && exec "$@"', 'sh', process.execPath, CHILD, task]);
  const { ran, refusals } = JSON.parse(String(stdout));
  expect(ran).toBeGreaterThan(0);
  for (const message of refusals) expect(message).toMatch(/disk is full.*Free some space/);

  const guard = await testGuard({ store });
  expect(await guard.store.entries({ verdict: 'allow' })).toHaveLength(ran);
  expect((await verify(guard.store)).faults).toEqual([]);
  const session = await guard.open({ id: 'full' });
  expect((await session.run({ tool: 'create_ticket', args: {} }, () => 0)).status).toBe('done');
});
