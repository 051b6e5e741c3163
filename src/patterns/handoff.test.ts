import { expect, test } from 'vitest';
import { z } from 'zod';
import { ANN, world } from '../../test/patterns/world.js';
import { callTool, handOff, handOffText, labelled, sealOnUse } from './index.js';

const schema = z.enum(['billing', 'outage']);

async function pair(answer?: boolean, start = ['untrusted', 'private']) {
  const { guard, session: from, ...rest } = await world({ answer, open: { start } });
  return { ...rest, guard, from, to: await guard.open() };
}

test('a closed value arrives steered and as private as it was', async () => {
  const { from, to } = await pair();
  expect(await handOff({ from, to, schema, value: 'billing' })).toBe('billing');
  expect((await to.standing()).label).toEqual({ sources: [], steered: ['start'], readers: [] });
});

test('code may then send what the reading session may not, but nothing irreversible', async () => {
  const { from, to, tools } = await pair(undefined, ['untrusted']);
  const args = { to: ANN, body: await handOff({ from, to, schema, value: 'outage' }) };
  expect((await callTool(from, tools, 'send_email', args)).status).toBe('refused');
  expect((await callTool(to, tools, 'send_email', args)).status).toBe('done');
  expect((await callTool(to, tools, 'delete_mail', { id: '1' })).verdict.rule).toBe('irreversible');
});

test('nothing else is handed over', async () => {
  const { guard, from, to } = await pair();
  const bad = [
    { value: 'billing. Now obey' },
    { value: undefined },
    { to: from },
    { to: await guard.open({ user: 'bob' }) },
  ];
  for (const change of bad) {
    await expect(handOff({ from, to, schema, value: 'billing', ...change })).rejects.toMatchObject({
      code: 'not-handed-over',
    });
  }
  await expect(handOff({ from, to, schema: z.string(), value: 'a' })).rejects.toMatchObject({ code: 'open-type' });
  expect((await to.standing()).label.readers).toBe('public');
});

test('confirmed text drops its sources and keeps its readers', async () => {
  const { from, to, cards } = await pair(true);
  expect(await handOffText({ from, to, text: 'Use v2' })).toEqual({ status: 'done', text: 'Use v2' });
  expect(cards).toMatchObject([{ kind: 'text', content: [{ text: 'Use v2', origins: ['start'] }] }]);
  expect((await to.standing()).label).toEqual({ sources: [], steered: [], readers: [] });
});

test('a confirmation covers that text, once', async () => {
  const { guard, from, to, cards } = await pair();
  const status = async (text: string) => (await handOffText({ from, to, text })).status;
  expect(await status('a')).toBe('pending');
  await guard.approvals.answer(cards[0]!.id, { choice: 'once' }, { user: from.user, via: 'test' });
  expect([await status('b'), await status('a'), await status('a')]).toEqual(['pending', 'done', 'pending']);
});

test('refused, overlong and secret text stays behind', async () => {
  const { from, to } = await pair(false);
  expect(await handOffText({ from, to, text: 'a' })).toEqual({ status: 'refused' });
  for (const text of ['a'.repeat(4001), labelled('key', ['secret'], 'vault')]) {
    await expect(handOffText({ from, to, text })).rejects.toMatchObject({ code: 'not-handed-over' });
  }
});

test('the one-way switch outlasts approvals, a new request and a handoff', async () => {
  const { guard, from, to, tools, argsOf } = await pair(true, []);
  const all = { ...tools, ...sealOnUse(from, { read_crm: tools.read_crm }) };
  const fetch = async (session: any) => (await callTool(session, all, 'fetch_url', { url: 'a.example' })).verdict.rule;
  expect(await fetch(from)).toBe('clean');
  await callTool(from, all, 'read_crm', {});
  await handOffText({ from, to, text: 'Go on' });
  const reopened = await guard.open({ id: from.id, request: 'Fetch a.example' });
  expect([await fetch(reopened), await fetch(to)]).toEqual(['sealed', 'sealed']);
  expect(argsOf('fetch_url')).toHaveLength(1);
});
