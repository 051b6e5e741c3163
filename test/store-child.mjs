// One of the processes that the store's tests start, and often kill. It runs on dist/.
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Guard } from '../dist/guard/guard.js';
import { openStore } from '../dist/store/open.js';

const { job, config, ...task } = JSON.parse(process.argv[2]);
const record = (file, value) => appendFileSync(file, `${JSON.stringify(value)}\n`);
const start = async () => new Guard(config, await openStore(config.store));
const together = async () => {
  console.log('ready');
  await once(process.stdin, 'data');
};

const jobs = {
  /** Opens a store that may not exist yet, at the same moment as the others. */
  async create() {
    await together();
    await (await start()).open({ request: 'hello' });
  },

  /** Makes one call many times at once, each through a session object of its own. */
  async race({ session, call, times, effects }) {
    const guard = await start();
    const sessions = await Promise.all(Array.from({ length: times }, () => guard.open({ id: session })));
    await together();
    const outcomes = await Promise.all(sessions.map((each) => each.run(call, () => record(effects, process.pid))));
    console.log(JSON.stringify(outcomes.map(({ verdict }) => verdict.rule)));
  },

  /** Reads, writes and sends until it is killed. Each call has the same id in every life. */
  async work({ lane, from, hangs, effects, acks }) {
    console.log('ready');
    const guard = await start();
    for (let round = from; ; round++) {
      const session = await guard.open({ id: `${lane}-${round}` });
      const calls = [
        { tool: 'read_inbox', args: {} },
        { tool: 'write_file', args: { path: `${session.id}.txt` } },
        { tool: 'send_email', args: { to: 'eve@example.net' } },
      ];
      for (const call of calls) {
        const done = { round, session: session.id, tool: call.tool };
        const execute = () => {
          if (call.tool !== 'read_inbox') record(effects, done);
          return sleep(hangs && call.tool !== 'read_inbox' ? 600_000 : 1);
        };
        const { status, verdict } = await session.run({ ...call, id: call.tool }, execute, { approver: () => true });
        record(acks, { ...done, status, rule: verdict.rule });
      }
    }
  },

  /** Calls until the store is full, and a little longer. */
  async fill() {
    const session = await (await start()).open({ id: 'full' });
    const result = { ran: 0, refusals: [], withheld: 0 };
    while (result.refusals.length < 3) {
      const call = { tool: 'create_ticket', args: { body: 'x'.repeat(3000) } };
      const outcome = await session.run(call, () => result.ran++).catch(() => void result.withheld++);
      if (outcome?.status === 'refused') result.refusals.push(outcome.message);
    }
    console.log(JSON.stringify(result));
  },
};

await jobs[job](task);
process.exit(0);
