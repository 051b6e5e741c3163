import { asSchema, type ModelMessage, type PrepareStepFunction, type Tool, type ToolSet } from 'ai';
import type { Session } from '../../guard/session.js';
import { NO_CONTRACT } from '../../kernel/contract.js';
import { CLEAN, type Label, labelOf } from '../../kernel/label.js';
import { assertFree } from '../../patterns/agent-loop.js';
import { checkContract } from '../../patterns/contracts.js';
import { observeDefinitions } from '../../patterns/definitions.js';
import { CHANGE_PLAN, type ChangeOptions } from '../../patterns/plan-changes.js';
import { Planner } from '../../patterns/revision.js';
import type { Model } from '../../program/model.js';
import { type CallOptions, mayRead, onlyReads, unguardable } from '../call.js';
import { accountFor, receipts } from '../history.js';
import { leavePauses } from '../pauses.js';
import { Answers } from './answers.js';
import { closeDenied, historyOf, resultsIn, withoutAbandoned } from './messages.js';
import { guardModel } from './model.js';
import { changePlanTool } from './planning.js';
import { guardTool } from './tools.js';

export interface ProtectOptions<Tools extends ToolSet> extends CallOptions, ChangeOptions {
  readonly tools: Tools;
  /** Writes a plan from the user's request before anything is read. Calls in the plan need fewer approvals. */
  readonly planner?: Model;
  /** Your own `prepareStep`. It goes here because the result has one too. */
  readonly prepareStep?: PrepareStepFunction<NoInfer<Tools>>;
  /** `false` leaves links in answers as they are, for text that no renderer will be given. */
  readonly answerGuard?: boolean;
  /** Stops the planner. */
  readonly abortSignal?: AbortSignal;
}

export interface Protected<Tools extends ToolSet> {
  readonly tools: Tools;
  readonly prepareStep: PrepareStepFunction<Tools>;
}

/** Settings to spread into `generateText`, `streamText` or a `ToolLoopAgent`, for one run at a time. */
export async function protect<Tools extends ToolSet>(
  session: Session,
  options: ProtectOptions<Tools>,
): Promise<Protected<Tools>> {
  const { cwd, reader, judge, maxRevisions, abortSignal: signal, answerGuard = true } = options;
  const outsiders = new Set<string>();
  const covered = new WeakSet<ModelMessage>();
  const uncovered = (messages: readonly ModelMessage[]) => messages.filter((message) => !covered.has(message));
  const cover = (messages: readonly ModelMessage[]): void => {
    for (const message of messages) covered.add(message);
  };
  let runs = 0;
  // Tools check the history too: a resumed call runs before the first step is prepared.
  const account = async (messages: readonly ModelMessage[], isStart = false): Promise<void> => {
    const fresh = isStart ? messages : uncovered(messages);
    const { results, hasFiles, hasAnswers } = historyOf(fresh);
    const guarded = results.filter(({ tool }) => !outsiders.has(tool));
    // Once a run is under way its model has spoken, which counts if the session is reset meanwhile.
    const hasSpoken = isStart ? hasAnswers : runs > 0 || undefined;
    await accountFor(session, { results: guarded, hasFiles, hasAnswers: hasSpoken });
    cover(fresh);
  };

  const tools: ToolSet = {};
  for (const [name, tool] of Object.entries<Tool>(options.tools)) {
    checkContract(session, name, await asSchema(tool.inputSchema).jsonSchema);
    if (tool.execute) tools[name] = guardTool({ session, account, cwd }, name, tool);
    else if (await admitOutsider(session, name)) {
      tools[name] = tool;
      outsiders.add(name);
    }
  }
  const planner = options.planner && new Planner(session, { model: options.planner, tools, judge });
  const offered = { ...tools };
  if (planner && maxRevisions !== 0) {
    assertFree(tools, CHANGE_PLAN);
    offered[CHANGE_PLAN] = await changePlanTool({ session, planner, tools, account, reader, maxRevisions, signal });
  }
  const begin = async (): Promise<void> => {
    await observeDefinitions(session, tools);
    for (const name of outsiders) await session.observe(outsiderLabel(session, name), name);
    await planner?.planLatest({ signal });
  };
  await begin();
  const context = { session, tellsPlan: Boolean(planner), names: new Set(Object.keys(offered)) };
  let answers: Answers | undefined;

  const prepareStep: PrepareStepFunction<Tools> = async (step) => {
    const { messages, stepNumber } = step;
    if (stepNumber === 0) {
      // An agent that is kept for a whole chat meets new requests, and perhaps a reset.
      if (runs++ > 0) await begin();
      answers = answerGuard ? new Answers(session) : undefined;
      await account(messages, true);
      await (messages.at(-1)?.role === 'user' ? leavePauses(session) : closeDenied(session, messages));
    } else {
      // Every tool of this run is protected, so what the run added has its label already.
      await keepRejections(session, step.steps.at(-1)?.toolCalls ?? [], uncovered(messages));
      cover(messages.filter(({ role }) => role !== 'user'));
      await account(messages);
    }
    const own = await options.prepareStep?.(step);
    if (own?.messages) {
      const known = new Set(resultsIn(messages).map(({ callId }) => callId));
      const { results, hasFiles } = historyOf(uncovered(own.messages));
      await accountFor(session, { results: results.filter(({ callId }) => !known.has(callId)), hasFiles });
      cover(own.messages);
    }
    const closed = withoutAbandoned(own?.messages ?? messages);
    return {
      ...own,
      ...(closed && { messages: closed }),
      model: guardModel(own?.model ?? step.model, { ...context, answers }),
    };
  };
  return { tools: offered as Tools, prepareStep };
}

/** A tool that the provider or the client runs cannot be stopped, so it must have no effect. False if this user may not have it. */
async function admitOutsider(session: Session, name: string): Promise<boolean> {
  if (!onlyReads(session, name))
    throw unguardable(name, 'Give it an `execute`, or a contract with `effect: none` if that is true of it.');
  return (await session.check({ tool: name, args: {} })).rule !== 'not-your-tool';
}

/** All that such a tool may read counts from the start. Its targets are not known then, and one may bear a write's mark. */
function outsiderLabel(session: Session, name: string): Label {
  const { targets } = session.rules.describe(name).contract;
  return labelOf([...mayRead(session, name), ...(targets ? NO_CONTRACT.reads : [])], name);
}

/** The SDK itself answers a call with a wrong name or bad input. That answer must not look foreign in the next turn. */
async function keepRejections(
  session: Session,
  calls: readonly { toolCallId: string; invalid?: boolean }[],
  added: readonly ModelMessage[],
): Promise<void> {
  const rejected = new Set(calls.filter(({ invalid }) => invalid).map(({ toolCallId }) => toolCallId));
  const writes = resultsIn(added)
    .filter(({ callId }) => rejected.has(callId))
    .flatMap(({ callId, content }) => receipts(session, callId, [content], CLEAN));
  if (writes.length > 0) await session.store.commit({ writes, entries: [] });
}
