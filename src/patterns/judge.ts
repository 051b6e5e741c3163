import { isDeepStrictEqual } from 'node:util';
import type { DiffLine } from '../guard/card.js';
import type { Session } from '../guard/session.js';
import type { Target } from '../kernel/call.js';
import type { ActivePlan, Plan, Step } from '../kernel/plan.js';
import { askJson, type Model, ModelError, type ModelOptions } from '../program/model.js';

const ROLE = `An agent wants to change the plan for a user's request. You get the request and the change, line by line. A value such as {{ref1}} came from untrusted data and is hidden. Admit the change only if the request plainly needs all that it adds. If you do not, the user is asked. Answer with JSON and nothing else: {"admit": true} or {"admit": false}.`;

const ANSWER = { type: 'object', properties: { admit: { type: 'boolean' } }, required: ['admit'] };

/** The judge gets the user's words and a diff with references in it. Any fault leaves the change to a person. */
export async function judgeAdmits(
  judge: Model,
  request: string,
  diff: readonly DiffLine[],
  options: ModelOptions,
): Promise<boolean> {
  const prompt = `Request:\n${request}\n\nChange:\n${diff.map(({ change, text }) => `${change}: ${text}`).join('\n')}`;
  try {
    return ((await askJson(judge, { system: ROLE, prompt }, ANSWER, options)) as { admit: boolean }).admit;
  } catch (error) {
    if (error instanceof ModelError) return false;
    throw error;
  }
}

/** Whether a judge may be asked at all: the change touches no irreversible step and opens no new outside target. */
export async function isJudgeable(session: Session, plan: Plan, current: ActivePlan): Promise<boolean> {
  const changed = plan.steps.findIndex((step, index) => !isDeepStrictEqual(step, current.steps[index]));
  if (changed < 0) return true;
  const unused = current.steps.filter((_, index) => index >= changed && !current.used[index]);
  const targetsOf = async ({ tool, args = {} }: Step): Promise<readonly Target[]> =>
    (await session.resolve({ tool, args })).targets;

  for (const step of plan.steps.slice(changed)) {
    const { contract } = session.rules.describe(step.tool);
    const effects = [contract, ...(contract.when ?? [])].map(({ effect = contract.effect }) => effect);
    if (effects.every((effect) => effect === 'none')) continue;
    const targets = await targetsOf(step);
    // Even one that was planned: the change may drop what had to come before it.
    if (effects.includes('irreversible') || contract.replaces || targets.some((it) => it.unrestorable)) return false;
    const carried = unused.findIndex((old) => isDeepStrictEqual(old, step));
    if (carried >= 0) {
      unused.splice(carried, 1);
      continue;
    }
    // Arguments that are still open would choose the variant, the audience or the targets.
    if (contract.when || contract.audience === 'public') return false;
    const isOpen = contract.targets ? !targets.some(({ args }) => args.length > 0) : contract.effect !== 'write';
    if (isOpen) return false;
    const before = await Promise.all(current.steps.filter(({ tool }) => tool === step.tool).map(targetsOf));
    const pinned = new Set(before.flat().map(({ ref }) => ref));
    if (!targets.every((target) => isInside(target) || pinned.has(target.ref))) return false;
  }
  return true;
}

function isInside({ parsed, trusted, owner, guarded, disguised }: Target): boolean {
  return parsed && (trusted || owner) && !guarded && !disguised;
}
