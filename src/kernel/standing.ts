import type { Call, Target } from './call.js';
import type { Effect } from './contract.js';
import { join, joinAll, type Label } from './label.js';
import type { ActivePlan } from './plan.js';

export type Policy = 'flow' | 'rule-of-two';

/** A person's yes for the rest of a session: to a tool and one target, or to one exact call. */
export type Grant = { readonly tool: string } & ({ readonly target: string } | { readonly call: string });

/** A session as the decision sees it. Expired plans and grants are already gone. */
export interface Standing {
  readonly policy: Policy;
  /** Everything that the model has read, and what its unfinished calls may bring. */
  readonly label: Label;
  readonly plan?: ActivePlan;
  readonly grants: readonly Grant[];
  /** The kinds of effect that its calls have had. */
  readonly effects: readonly Effect[];
  /** The session gave up every outbound tool for good. */
  readonly sealed: boolean;
}

export type Reach = Pick<Call, 'args' | 'attached' | 'provenance'>;

/** Everything that reached the call: its arguments, its attachments and what decided that it runs. */
export function labelOfCall(session: Standing, { provenance, attached, args }: Reach): Label {
  if (!provenance) return join(session.label, attached);
  const labels = Object.keys(args).map((arg) => provenance.args.get(arg) ?? session.label);
  return joinAll([provenance.control, attached, ...labels]);
}

export function labelOfArgs(session: Standing, { provenance }: Call, args: readonly string[]): Label {
  return joinAll(args.map((arg) => provenance?.args.get(arg) ?? session.label));
}

export function isGranted({ grants }: Standing, call: Call): boolean {
  return grants.some((grant) => grant.tool === call.tool && 'call' in grant && grant.call === call.digest());
}

export function hasGrant({ grants }: Standing, call: Call, target: Target): boolean {
  return grants.some((grant) => grant.tool === call.tool && 'target' in grant && grant.target === target.ref);
}
