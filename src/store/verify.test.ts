import { describe, expect, test } from 'vitest';
import { freshLocation, rawSql, SQL_STORES } from '../../test/stores.js';
import { testGuard } from '../../test/support.js';
import { sweep } from './retention.js';
import { verify } from './verify.js';

const entry = (seq: number) => `WHERE session = 'a' AND seq = ${seq}`;
const ROW = `WHERE key = 'session/"a"'`;

// Session a has six entries: open, request, and a verdict and a result for each of two calls.
const TAMPERING: [what: string, sql: string, fault: string][] = [
  [
    'an edited body',
    `UPDATE sekisho_entries SET body = replace(body, 'hello', 'jello') ${entry(2)}`,
    'entry 2 was edited',
  ],
  ['a body that is not JSON', `UPDATE sekisho_entries SET body = '{' ${entry(2)}`, 'entry 2 was edited'],
  ['an edited time', `UPDATE sekisho_entries SET at = at + 1 ${entry(6)}`, 'entry 6 was edited'],
  ['an edited user', `UPDATE sekisho_entries SET owner = 'bob' ${entry(3)}`, 'entry 3 was edited'],
  ['an entry hidden from filters', `UPDATE sekisho_entries SET tool = 'x' ${entry(3)}`, 'entry 3 was edited'],
  ['a removed first entry', `DELETE FROM sekisho_entries ${entry(1)}`, 'entry 1 is missing or out of order'],
  ['a removed entry', `DELETE FROM sekisho_entries ${entry(4)}`, 'entry 4 is missing or out of order'],
  [
    'swapped entries',
    `UPDATE sekisho_entries SET seq = 7 - seq WHERE session = 'a' AND seq IN (3, 4)`,
    'entry 3 is missing or out of order',
  ],
  [
    'a repeated entry',
    `INSERT INTO sekisho_inbox (session, seq, owner, at, type, hash, body) SELECT session, seq, owner, at, type, hash, body FROM sekisho_entries ${entry(2)}`,
    'entry 2 is repeated or out of order',
  ],
  ['a cut-off end', `DELETE FROM sekisho_entries WHERE session = 'a' AND seq > 4`, 'entries from 5 to 6 are missing'],
  [
    'a session with no entries',
    `DELETE FROM sekisho_entries WHERE session = 'a'; DELETE FROM sekisho_sessions`,
    'entries from 1 to 6 are missing',
  ],
  [
    'a lowered label',
    `UPDATE sekisho_rows SET value = replace(value, '["read_inbox"]', '[]') ${ROW}`,
    'its stored state is not what its entries add up to',
  ],
  [
    'a row that was put back',
    `UPDATE sekisho_rows SET value = replace(value, '"seq":6', '"seq":2') ${ROW}`,
    'its stored state is not what its entries add up to',
  ],
  ['a row that is not JSON', `UPDATE sekisho_rows SET value = '{' ${ROW}`, 'its stored state is missing or unreadable'],
  ['a removed row', `DELETE FROM sekisho_rows ${ROW}`, 'its stored state is missing or unreadable'],
  [
    'a removed session',
    `DELETE FROM sekisho_rows ${ROW}; DELETE FROM sekisho_entries WHERE session = 'a'`,
    'its stored state is missing or unreadable',
  ],
];

describe.each(SQL_STORES)('verifying a %s store', (kind) => {
  async function logged() {
    const location = await freshLocation(kind);
    const guard = await testGuard({ store: location });
    for (const id of ['a', 'b']) {
      const session = await guard.open({ id, request: 'hello' });
      for (const tool of ['read_inbox', 'read_crm']) await session.run({ tool, args: {} }, () => []);
    }
    expect(await verify(guard.store)).toEqual({ entries: 12, sessions: 2, faults: [] });
    return { guard, location, store: guard.store };
  }

  test.each(TAMPERING)('finds %s', async (_, sql, fault) => {
    const { store, location } = await logged();
    await rawSql(location, sql);
    expect((await verify(store)).faults).toEqual([{ session: 'a', fault }]);
    expect((await verify(store, 'b')).faults).toEqual([]);
  });

  test('still finds an edit after retention has passed over it', async () => {
    const { store, location } = await logged();
    await rawSql(location, TAMPERING[0]![1]);
    expect(await sweep(store, 1, Date.now() + 1000)).toEqual({ dropped: 7 });
    expect((await verify(store)).faults).toEqual([{ session: 'a', fault: 'entry 2 was edited' }]);
  });

  test('raises no false alarm while others write and prune between its reads', async () => {
    const { guard, store } = await logged();
    let turn = 0;
    const busy = (method: 'read' | 'list' | 'entries' | 'sessions') => async (argument: any) => {
      await guard.open({ id: ['a', 'b', `new ${turn}`][++turn % 3], request: 'more' });
      if (turn % 4 === 0) await sweep(store, 1, Date.now() + 1000);
      return store[method](argument);
    };
    const view: any = { read: busy('read'), list: busy('list'), entries: busy('entries'), sessions: busy('sessions') };
    for (let round = 0; round < 4; round++) expect((await verify(view)).faults).toEqual([]);
  });
});
