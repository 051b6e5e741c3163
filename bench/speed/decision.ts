import { preparsePolicySet, statefulIsAuthorized } from '@cedar-policy/cedar-wasm/nodejs';
import { newEnforcer, newModelFromString } from 'casbin';
import type { Call } from '../../src/kernel/call.js';
import type { Effect } from '../../src/kernel/contract.js';
import { decide } from '../../src/kernel/decide.js';
import { CLEAN, labelOf, type Sensitivity } from '../../src/kernel/label.js';
import type { Standing } from '../../src/kernel/standing.js';
import { type Row, race } from './measure.js';

const SETS: Sensitivity[][] = [[], ['untrusted'], ['private'], ['untrusted', 'private']];
const EFFECTS: Effect[] = ['none', 'fetch', 'send', 'write', 'irreversible'];

/** Every mix of what a session has read and what a call reads and does. */
const cases = SETS.flatMap((seen) =>
  SETS.flatMap((reads) =>
    EFFECTS.map((effect) => {
      const session: Standing = {
        policy: 'rule-of-two',
        label: labelOf(seen, 'read'),
        grants: [],
        effects: [],
        sealed: false,
      };
      const parts = { args: {}, targets: [], links: [], attached: CLEAN, equals: () => true, digest: () => '' };
      const call: Call = { tool: 'tool', contract: { reads, effect }, ...parts };
      const all = [...seen, ...reads];
      const flags = {
        a: all.includes('untrusted'),
        b: all.includes('private') || effect === 'irreversible',
        c: effect !== 'none',
      };
      return { session, call, flags };
    }),
  ),
);

const CASBIN = `[request_definition]
r = a, b, c
[policy_definition]
p = a
[policy_effect]
e = some(where (p.eft == allow))
[matchers]
m = !(r.a && r.b && r.c)`;

const CEDAR = `permit (principal, action, resource);
forbid (principal, action, resource) when { context.a && context.b && context.c };`;

export async function run(): Promise<Row[]> {
  const casbin = await newEnforcer(newModelFromString(CASBIN));
  preparsePolicySet('rule', { staticPolicies: CEDAR });
  const entity = { type: 'Thing', id: 'it' };
  const request = {
    principal: entity,
    action: { type: 'Action', id: 'call' },
    resource: entity,
    entities: [],
    preparsedPolicySetId: 'rule',
  };
  const engines: Record<string, (each: (typeof cases)[number]) => boolean> = {
    sekisho: ({ session, call }) => decide(session, call).verdict === 'allow',
    casbin: ({ flags }) => casbin.enforceSync(flags.a, flags.b, flags.c),
    cedar: ({ flags }) => {
      const answer = statefulIsAuthorized({ ...request, context: flags });
      return answer.type === 'success' && answer.response.decision === 'allow';
    },
  };
  if (new Set(Object.values(engines).map((allows) => cases.map(allows).join())).size > 1)
    throw new Error('The engines disagree.');
  const jobs = Object.entries(engines).map(([name, allows]) => [name, () => cases.filter(allows)] as const);
  const times = await race(Object.fromEntries(jobs), 500);
  const each = (name: string): number => ((times[name] ?? 0) * 1000) / cases.length;
  const row = { what: 'One Rule-of-Two decision', unit: 'µs', sekisho: each('sekisho') } as const;
  return [
    { ...row, peer: { name: 'casbin', value: each('casbin') }, target: 1 },
    { ...row, peer: { name: 'Cedar', value: each('cedar') }, target: 1 / 20 },
  ];
}
