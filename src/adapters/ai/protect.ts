import { asSchema, type ModelMessage, type PrepareStepFunction, type Tool, type ToolSet } from 'ai';
import type { Session } from '../../guard/session.js';
import { CLEAN, labelOf } from '../../kernel/label.js';
import { isFromServer } from '../../patterns/definitions.js';
import type { Model } from '../../program/model.js';
import { type CallOptions, checkContract, onlyReads, unguardable } from '../call.js';
import { accountFor, receipts } from '../history.js';
import { Answers } from './answers.js';
import { closeDenied, historyOf, resultsIn } from './messages.js';
import { guardModel } from './model.js';
import { planNotice, planRequest } from './planning.js';
import { guardTool } from './tools.js';

const DEFINITIONS = 'tool definitions';

export interface ProtectOptions<Tools extends ToolSet> extends CallOptions {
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

/** Settings to spread into `generateText`, `streamText` or a `ToolLoopAgent`. Call it once for each run. */
export async function protect<Tools extends ToolSet>(
  session: Session,
  options: ProtectOptions<Tools>,
): Promise<Protected<Tools>> {
  const { planner, cwd, answerGuard = true } = options;
  const outsiders = new Set<string>();
  const covered = new WeakSet<ModelMessage>();
  const uncovered = (messages: readonly ModelMessage[]) => messages.filter((message) => !covered.has(message));
  const cover = (messages: readonly ModelMessage[]): void => {
    for (const message of messages) covered.add(message);
  };
  // Tools check the history too: a resumed call runs before the first step is prepared.
  const account = async (messages: readonly ModelMessage[], isStart = false): Promise<void> => {
    const fresh = isStart ? messages : uncovered(messages);
    const { results, hasFiles, hasAnswers } = historyOf(fresh);
    const guarded = results.filter(({ tool }) => !outsiders.has(tool));
    await accountFor(session, { results: guarded, hasFiles, hasAnswers: isStart ? hasAnswers : undefined });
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
  // A server's descriptions and schemas are put before the model, and nobody has accepted them.
  if (Object.values<Tool>(tools).some(isFromServer))
    await session.observe(labelOf(['untrusted'], DEFINITIONS), DEFINITIONS);
  if (planner) await planRequest(session, planner, tools, options.abortSignal);
  const notice = planner && (await planNotice(session));
  const context = { session, notice, names: new Set(Object.keys(tools)) };
  let answers: Answers | undefined;

  const prepareStep: PrepareStepFunction<Tools> = async (step) => {
    const { messages, stepNumber } = step;
    if (stepNumber === 0) {
      answers = answerGuard ? new Answers(session) : undefined;
      await account(messages, true);
      await closeDenied(session, messages);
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
    return { ...own, model: guardModel(own?.model ?? step.model, { ...context, answers }) };
  };
  return { tools: tools as Tools, prepareStep };
}

/**
 * A tool that the provider or the client runs cannot be stopped, so it must have no effect, and all that it may read
 * counts as read from the start. Gives false if this user may not have it.
 */
async function admitOutsider(session: Session, name: string): Promise<boolean> {
  if (!onlyReads(session, name))
    throw unguardable(name, 'Give it an `execute`, or a contract with `effect: none` if that is true of it.');
  const { rule } = await session.check({ tool: name, args: {} });
  if (rule === 'not-your-tool') return false;
  await session.observe(labelOf(session.rules.describe(name).contract.reads, name), name);
  return true;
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
