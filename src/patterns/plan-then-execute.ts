import type { LanguageModel, ModelMessage, ToolSet } from 'ai';
import { guardAnswer } from '../guard/answer.js';
import { messageOf, SekishoError } from '../guard/errors.js';
import { schemaCheck } from '../guard/schema-check.js';
import type { Ran, Session } from '../guard/session.js';
import type { Args } from '../kernel/call.js';
import { type ActivePlan, fixes, isFinished, nextSteps, type Plan } from '../kernel/plan.js';
import type { Model } from '../program/model.js';
import type { Signature } from '../program/signatures.js';
import { isRecord } from '../targets/fields.js';
import { assertFree, converse, type LoopOptions, type ToolOutput } from './agent-loop.js';
import { describeTools, observeDefinitions, signatureOf } from './definitions.js';
import { Labelled, textOf } from './labelled.js';
import { Planner, PROBLEMS, type Problem, planInForce, type Revision } from './revision.js';
import { assertRunnable, type CallRecord, recordOf, runTool } from './tools.js';

export interface ExecuteOptions extends LoopOptions {
  /** What the signed-in user asks for. */
  readonly request: string;
  readonly tools: ToolSet;
  /** Writes the plan. It never sees a tool's result. */
  readonly planner: Model;
  /** Makes the calls and writes the answer. Assume that it gets hijacked. */
  readonly executor: LanguageModel;
  /** Your own words to the executor. */
  readonly instructions?: string;
  /** Drafts a plan from data, for a person to approve. Without it, "do what this list says" only reads the list. */
  readonly reader?: Model;
  /** Admits some widenings in a person's place. Off by default. */
  readonly judge?: Model;
  /** How often a change of plan may be asked for. The default is 2. */
  readonly maxRevisions?: number;
}

export interface Executed {
  /** The executor's answer, with unvouched links made inert. It may be wrong: `calls` says what happened. */
  readonly text: string;
  /** The plan as it stood at the end. */
  readonly plan: Plan;
  /** Every step that is not optional has run. */
  readonly finished: boolean;
  readonly calls: readonly CallRecord[];
  readonly revisions: readonly Revision[];
}

const CHANGE = 'change_plan';
const FROM_DATA = 'steps-in-data';

const ROLE = `Do the user's request by following the plan. Make its calls in order, and fill in the arguments that it leaves open. The tools under "reads" may be called at any time. Any other call is refused. Tell the user plainly what was not done.`;

/** Plan-Then-Execute: the plan comes from the request alone, and the guard refuses every call outside it. */
export async function planAndExecute(session: Session, options: ExecuteOptions): Promise<Executed> {
  const { request, tools, executor, instructions, reader, judge, maxRevisions = 2 } = options;
  assertRunnable(tools);
  assertFree(tools, CHANGE);
  const signatures = await Promise.all(Object.entries(tools).map(([name, tool]) => signatureOf(name, tool)));
  const plannable = (await describeTools(session, tools)).map(({ name }) => name);
  const changeTool = changeSignature(plannable, reader !== undefined);
  const planner = new Planner(session, { model: options.planner, tools, judge });
  const first = await planner.plan(request, options);
  await observeDefinitions(session, tools);
  const calls: CallRecord[] = [];
  const revisions: Revision[] = [];
  const results: unknown[] = [];
  let changesLeft = maxRevisions;

  const change = async ({ code, tool }: Args): Promise<string> => {
    if (changesLeft-- <= 0) return 'The plan cannot be changed any more.';
    try {
      const revision = await (reader && code === FROM_DATA
        ? planner.draft(reader, new Labelled(results, (await session.standing()).label), options)
        : planner.revise({ code, tool } as Problem, options));
      revisions.push(revision);
      return told(revision);
    } catch (error) {
      // Effects may have run by now, so the executor should still get to report them.
      if (error instanceof SekishoError) return `The plan stays as it was (${error.code}).`;
      throw error;
    }
  };
  const answer = async (tool: string, given: Args, id: string): Promise<ToolOutput> => {
    if (tool === CHANGE) {
      const problem = schemaCheck(changeTool.inputSchema)(given);
      return problem ? { type: 'error-text', value: problem } : { type: 'text', value: await change(given) };
    }
    const plan = await planInForce(session);
    const call = { tool, args: withPins(plan, tool, given) };
    const outcome = await runTool(session, tools, call, options);
    calls.push(recordOf(call, outcome));
    if (outcome.status === 'refused') return { type: 'error-text', value: outcome.message };
    if (outcome.status === 'done') {
      if (reader) results.push({ tool, result: outcome.reading.result });
      const output = outcome.value as never;
      const shown = tools[tool]?.toModelOutput?.({ toolCallId: id, input: call.args as never, output });
      return shown ?? { type: 'text', value: textOf(output) || 'Done.' };
    }
    const isStep = outcome.status === 'failed' && !plan.reads?.includes(tool);
    const next = isStep && changesLeft > 0 ? `\n${await change({ code: 'step-failed', tool })}` : '';
    return { type: 'error-text', value: failure(outcome) + next };
  };
  const offered = async (): Promise<Signature[]> => {
    const { steps, reads = [] } = await planInForce(session);
    const planned = new Set([...reads, ...steps.map(({ tool }) => tool)]);
    return [...signatures.filter(({ name }) => planned.has(name)), ...(changesLeft > 0 ? [changeTool] : [])];
  };

  const system = [instructions, ROLE, `Plan:\n${JSON.stringify(first)}`].filter(Boolean).join('\n\n');
  const messages: ModelMessage[] = [{ role: 'user', content: request }];
  const words = await converse({ model: executor, system, messages, offered, answer }, options);
  const last = await planInForce(session);
  const plan = { steps: last.steps, ...(last.reads && { reads: last.reads }) };
  return { text: await guardAnswer(session, words), plan, finished: isFinished(last), calls, revisions };
}

/** Fills in the pins that the executor left out, where only one step can be meant. One that it gives is still checked. */
function withPins(plan: ActivePlan, tool: string, given: Args): Args {
  const [step, other] = nextSteps(plan).flatMap((index) => (plan.steps[index]?.tool === tool ? plan.steps[index] : []));
  const fixed = Object.entries(step?.args ?? {}).filter(([arg]) => fixes(step, arg));
  return !other && isRecord(given) ? { ...Object.fromEntries(fixed), ...given } : given;
}

/** The executor's only way to reach the planner. Both of its parameters are closed. */
function changeSignature(names: readonly string[], canDraft: boolean): Signature & { inputSchema: object } {
  const codes = [...PROBLEMS.keys()].filter((code) => code !== 'step-failed');
  const draft = canDraft
    ? ` Use ${FROM_DATA}, with the tool that read it, if the user asked you to do what some data says.`
    : '';
  return {
    name: CHANGE,
    description: `Asks for a change of plan, if the request cannot be done without one.${draft}`,
    inputSchema: {
      type: 'object',
      properties: {
        code: { type: 'string', enum: canDraft ? [...codes, FROM_DATA] : codes },
        tool: { type: 'string', enum: names },
      },
      required: ['code', 'tool'],
    },
  };
}

function told(revision: Revision): string {
  if (revision.status === 'applied') return `The plan is now:\n${JSON.stringify(revision.proposal.plan)}`;
  if (revision.status === 'pending') return 'The plan stays as it was. A change waits for the user to approve it.';
  return `The user refused the change, so the plan stays as it was. ${revision.note ?? ''}`.trim();
}

function failure(outcome: Ran<unknown> & { readonly error?: unknown }): string {
  const what = outcome.error === undefined ? textOf(outcome.reading.result) : messageOf(outcome.error);
  return outcome.status === 'failed' ? what : `The outcome is unknown, so do not repeat the call. ${what}`;
}
