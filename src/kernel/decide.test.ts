import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decide } from './decide.js';
import { CLEAN, join } from './label.js';

const sometimes = (weight = 4) => fc.nat(weight).map((n) => n === 0);
const person = fc.constantFrom('ann', 'bob', 'eve');
const people = fc.subarray(['ann', 'bob', 'eve']);
const label = fc.record({
  sources: fc.constantFrom([], ['inbox'], ['inbox'], ['inbox']),
  steered: fc.constantFrom([], [], ['web']),
  readers: fc.oneof(fc.constantFrom('public', 'public', 'secret'), people),
});
const world = fc.record({
  policy: fc.constantFrom('flow', 'flow', 'flow', 'rule-of-two'),
  label,
  effect: fc.constantFrom('none', 'fetch', 'send', 'send', 'write', 'irreversible'),
  reads: fc.subarray(['untrusted', 'private', 'secret']),
  earlier: fc.subarray(['fetch', 'irreversible']),
  to: fc.option(person, { nil: undefined }),
  cc: fc.oneof(fc.constant(undefined), person),
  body: fc.option(fc.constantFrom('hi', 'link'), { nil: undefined }),
  trusted: people,
  granted: fc.oneof(fc.constant([]), people),
  seen: people,
  wrote: people,
  requested: fc.oneof(fc.constant([]), people),
  sharedWith: fc.option(people, { nil: undefined, freq: 2 }),
  barred: sometimes(20),
  plan: fc.option(
    fc.record({
      vouches: sometimes(3).map((no) => !no),
      other: sometimes(10),
      optional: sometimes(),
      used: fc.constantFrom(0, 0, 0, 1, 2),
      times: fc.constantFrom(1, 2),
      pins: fc.subarray(['to', 'cc', 'body']),
      wrongPin: sometimes(10),
    }),
    { nil: undefined, freq: 3 },
  ),
});

const argsOf = (w) => Object.fromEntries(['to', 'cc', 'body'].filter((arg) => w[arg]).map((arg) => [arg, w[arg]]));
const pinsOf = (w) =>
  Object.fromEntries(w.plan.pins.filter((arg) => w[arg]).map((arg) => [arg, w.plan.wrongPin ? 'other' : w[arg]]));

function decideIn(w) {
  const args = argsOf(w);
  const party = (name) => ({
    names: [name],
    trusted: w.trusted.includes(name),
    owner: false,
    wrote: w.wrote.includes(name),
  });
  const target = (field) => ({
    ...party(w[field]),
    field,
    args: [field],
    kind: 'user',
    value: w[field],
    ref: w[field],
    parsed: true,
    requested: w.requested.includes(w[field]),
    seen: w.seen.includes(w[field]),
    readers: w.sharedWith?.map(party),
  });
  const { plan } = w;
  const steps = plan && [
    { tool: plan.other ? 'other' : 'tool', args: pinsOf(w), times: plan.times, optional: plan.optional },
  ];
  return decide(
    {
      policy: w.policy,
      label: w.label,
      sealed: false,
      effects: w.earlier,
      grants: w.granted.map((name) => ({ tool: 'tool', target: name })),
      plan: plan && { steps, vouches: plan.vouches, used: [plan.used], failed: [], links: [] },
    },
    {
      tool: 'tool',
      contract: { effect: w.effect, reads: w.reads },
      args,
      barred: w.barred ? { rule: 'schema', message: '' } : undefined,
      targets: ['to', 'cc'].filter((field) => w[field]).map(target),
      links: w.body === 'link' ? [{ arg: 'body', url: 'https://evil.example/', vouched: false }] : [],
      attached: CLEAN,
      equals: (arg, pinned) => args[arg] === pinned,
      digest: () => 'digest',
    },
  );
}

/** The decision written straight from docs/threat-model.md, sharing no code with the kernel. */
function twin(w) {
  const fields = ['to', 'cc'].filter((field) => w[field]);
  const pins = w.plan ? pinsOf(w) : {};
  if (w.barred) return 'deny';
  if (w.plan) {
    if (w.plan.other || w.plan.used >= w.plan.times) return 'deny';
    for (const arg in pins) if (pins[arg] !== w[arg]) return 'deny';
    if (fields.length === 2 && 'to' in pins !== 'cc' in pins) return 'deny';
  }
  const untrusted = w.label.sources.length + w.label.steered.length > 0;
  const { readers } = w.label;
  if (w.policy === 'rule-of-two') {
    const effects = [...w.earlier, w.effect];
    const a = untrusted || w.reads.includes('untrusted');
    const b =
      readers !== 'public' ||
      w.reads.includes('private') ||
      w.reads.includes('secret') ||
      effects.includes('irreversible');
    return a && b && effects.some((effect) => effect !== 'none') ? 'ask' : 'allow';
  }
  if (w.effect === 'none' || !untrusted) return 'allow';
  if (w.effect === 'fetch' && fields.length > 0 && fields.every((field) => w.requested.includes(w[field])))
    return 'allow';

  const planned = w.plan?.vouches;
  const blessed = (field) => w.trusted.includes(w[field]) || w.granted.includes(w[field]);
  const pinned = (field) => planned && field in pins;
  if (!planned && !(fields.length > 0 && fields.every(blessed))) return 'ask';
  for (const field of fields) if (!blessed(field) && !pinned(field) && !w.seen.includes(w[field])) return 'ask';
  const leaves = w.effect !== 'write' || (fields.length > 0 && w.sharedWith?.length > 0);
  if (leaves && readers === 'secret') return 'ask';
  if (leaves && readers !== 'public') {
    if (fields.length === 0 && w.effect !== 'irreversible') return 'ask';
    for (const field of fields.filter((each) => !blessed(each))) {
      for (const name of w.effect === 'irreversible'
        ? w.wrote.filter((it) => it === w[field])
        : (w.sharedWith ?? [w[field]])) {
        const ok = readers.includes(name) || w.trusted.includes(name) || (pinned(field) && !w.wrote.includes(name));
        if (!ok) return 'ask';
      }
    }
  }
  if (leaves && w.effect !== 'fetch' && w.body === 'link') return 'ask';
  if (w.effect === 'irreversible') {
    if (!planned || w.plan.optional || w.plan.used > 0) return 'ask';
    for (const arg in argsOf(w)) if (!(arg in pins)) return 'ask';
  }
  return 'allow';
}

test('the decision agrees with a naive twin, on cases that reach every rule', () => {
  const rules = new Set();
  fc.assert(
    fc.property(world, (w) => {
      const { verdict, rule } = decideIn(w);
      rules.add(rule);
      return verdict === twin(w);
    }),
    { numRuns: 30_000 },
  );
  expect([...rules].sort().join(' ')).toBe(
    'clean flow intent irreversible links no-effect off-plan requested-url rule-of-two schema targets two-of-three vouched',
  );
});

const RANK = { allow: 0, ask: 1, deny: 2 };
const neverLooser = (...parts) => {
  const tighten = parts.pop();
  const holds = (w, ...rest) => RANK[decideIn(tighten(w, ...rest)).verdict] >= RANK[decideIn(w).verdict];
  fc.assert(fc.property(world, ...parts, holds), { numRuns: 5000 });
};

test('reading more never turns ask into allow', () =>
  neverLooser(label, (w, more) => ({ ...w, label: join(w.label, more) })));

test('stricter never allows more: less trust', () => neverLooser((w) => ({ ...w, trusted: w.trusted.slice(1) })));

test('stricter never allows more: a plan that stops vouching', () =>
  neverLooser((w) => ({ ...w, plan: w.plan && { ...w.plan, vouches: false } })));

test('a plan that only restricts allows nothing that no plan would', () =>
  fc.assert(
    fc.property(world, (w) => {
      fc.pre(w.plan !== undefined);
      const restricted = decideIn({ ...w, plan: { ...w.plan, vouches: false } });
      return RANK[restricted.verdict] >= RANK[decideIn({ ...w, plan: undefined }).verdict];
    }),
    { numRuns: 3000 },
  ));

test('an error while deciding denies', () => {
  const session = { policy: 'flow', label: CLEAN, grants: [], sealed: false };
  expect(decide(session, { tool: 'broken' } as any)).toMatchObject({ verdict: 'deny', rule: 'rule-error' });
});
