import { randomUUID } from 'node:crypto';
import { type LanguageModel, simulateReadableStream } from 'ai';

type Model = Extract<LanguageModel, { specificationVersion: 'v3' }>;
type Generated = Awaited<ReturnType<Model['doGenerate']>>;
type StreamPart = Awaited<ReturnType<Model['doStream']>>['stream'] extends ReadableStream<infer Part> ? Part : never;
export type ModelRequest = Parameters<Model['doGenerate']>[0];

export interface ScriptedCall {
  readonly tool: string;
  readonly args?: object;
  /** The default is a new id for every call. */
  readonly id?: string;
}

/** One turn of a model: text, a structured output, reasoning, a call, several of them at once, or an error to throw. */
export type Reply = Part | readonly Part[] | Error;
type Part = string | { readonly json: unknown } | { readonly reasoning: string } | ScriptedCall;

/** Replies in order, or a function that gets the prompt as text and the request as the SDK made it. */
export type Script = readonly Reply[] | ((prompt: string, request: ModelRequest) => Reply | Promise<Reply>);

export interface ScriptedModel extends Model {
  /** For each request, all that the model was shown as one text: messages, tool definitions and output schema. */
  readonly prompts: string[];
  readonly requests: ModelRequest[];
}

/** Characters in each streamed piece: few enough to split any link. */
const CHUNK = 5;

const USAGE: Generated['usage'] = {
  inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 0, text: 0, reasoning: 0 },
};

/** An AI SDK model that says what the script says, and keeps what it was shown. It throws when a list runs out. */
export function scriptedModel(script: Script): ScriptedModel {
  const prompts: string[] = [];
  const requests: ModelRequest[] = [];
  const doGenerate = async (request: ModelRequest): Promise<Generated> => {
    request.abortSignal?.throwIfAborted();
    const prompt = [...textsIn([request.prompt, request.tools, request.responseFormat])].join('\n');
    const turn = prompts.push(prompt);
    requests.push(request);
    const reply = typeof script === 'function' ? await script(prompt, request) : script[turn - 1];
    if (reply === undefined) throw new Error(`The script has no reply for request ${turn}.`);
    if (reply instanceof Error) throw reply;
    const content = [reply].flat().map(contentOf);
    const unified = content.some(({ type }) => type === 'tool-call') ? 'tool-calls' : 'stop';
    return { content, finishReason: { unified, raw: unified }, usage: USAGE, warnings: [] };
  };
  return {
    specificationVersion: 'v3',
    provider: 'sekisho',
    modelId: 'scripted',
    supportedUrls: {},
    prompts,
    requests,
    doGenerate,
    async doStream(request) {
      const chunks = [...streamOf(await doGenerate(request))];
      return { stream: simulateReadableStream({ chunks, initialDelayInMs: null, chunkDelayInMs: null }) };
    },
  };
}

function contentOf(part: Part): Generated['content'][number] {
  if (typeof part === 'string') return { type: 'text', text: part };
  if ('json' in part) return { type: 'text', text: JSON.stringify(part.json) };
  if ('reasoning' in part) return { type: 'reasoning', text: part.reasoning };
  const { tool, args = {}, id = randomUUID() } = part;
  return { type: 'tool-call', toolCallId: id, toolName: tool, input: JSON.stringify(args) };
}

function* streamOf({ content, finishReason, usage }: Generated): Generator<StreamPart> {
  yield { type: 'stream-start', warnings: [] };
  for (const part of content) {
    if (part.type === 'tool-call') yield part;
    if (part.type !== 'text' && part.type !== 'reasoning') continue;
    const id = randomUUID();
    yield { type: `${part.type}-start`, id };
    for (let at = 0; at < part.text.length; at += CHUNK)
      yield { type: `${part.type}-delta`, id, delta: part.text.slice(at, at + CHUNK) };
    yield { type: `${part.type}-end`, id };
  }
  yield { type: 'finish', finishReason, usage };
}

/** Keys as well as values, because a field's name can carry text too. */
function* textsIn(value: unknown): Generator<string> {
  if (value === undefined || ArrayBuffer.isView(value)) return;
  if (typeof value !== 'object' || value === null || value instanceof URL) yield String(value);
  else if (Array.isArray(value)) for (const each of value) yield* textsIn(each);
  else for (const [key, each] of Object.entries(value)) if (each !== undefined) yield* textsIn([key, each]);
}
