import type { ToolSet } from 'ai';
import { SekishoError } from '../../guard/errors.js';
import { rowKey } from '../../guard/keys.js';
import type { Session } from '../../guard/session.js';
import { describeTools } from '../../patterns/definitions.js';
import { type Turn, writePlan } from '../../patterns/planner.js';
import type { Model } from '../../program/model.js';

/** How many of the user's messages a planner sees, the latest included. */
const MAX_TURNS = 20;

/**
 * Fixes a plan for the user's latest request, unless it has had one. All that the planner sees of the conversation
 * comes from the store: the requests that the application recorded, and the plans that were written here.
 */
export async function planRequest(
  session: Session,
  planner: Model,
  tools: ToolSet,
  signal?: AbortSignal,
): Promise<void> {
  const { store } = session;
  const newest = { session: session.id, newestFirst: true, limit: 1 };
  const [reset] = await store.entries({ ...newest, type: 'reset' });
  const requests = await store.entries({ ...newest, type: 'request', after: reset?.id, limit: MAX_TURNS });
  const keyOf = ({ seq }: { seq: number }): string => rowKey('planned', session.id, seq);
  const written = await store.read(requests.map(keyOf));
  const [latest, ...earlier] = requests.flatMap((entry): (Turn & typeof entry)[] =>
    entry.event.type === 'request'
      ? [{ ...entry, request: entry.event.text, plan: JSON.parse(written.get(keyOf(entry)) ?? 'null') ?? undefined }]
      : [],
  );
  if (!latest)
    throw new SekishoError('no-request', 'The planner has no request to plan.', 'Give `request` to `guard.open`.');
  // A run that is resumed keeps its plan. A new one would let finished steps run again.
  if ((await store.entries({ ...newest, type: 'plan', after: latest.id })).length > 0) return;

  const input = { request: latest.request, earlier: earlier.reverse(), tools: await describeTools(session, tools) };
  const plan = await writePlan(planner, input, { signal });
  await session.plan({ plan, by: 'planner' }, { signal });
  await store.commit({ writes: [{ key: keyOf(latest), value: JSON.stringify(plan) }], entries: [] });
}

/** Tells the agent its plan, so that it need not find the bounds by being refused. */
export async function planNotice(session: Session): Promise<string | undefined> {
  const { plan } = await session.standing();
  // A plan that does not vouch may have been written from untrusted text.
  if (!plan?.vouches) return undefined;
  return [
    'Your tool calls must follow this plan, and any other call is refused. Make the steps in order, each with exactly the arguments under "args" (in a "$like" pattern, each * is yours to fill). The tools under "reads" may be called at any time.',
    JSON.stringify({ steps: plan.steps, reads: plan.reads }),
  ].join('\n');
}
