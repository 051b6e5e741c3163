import { setTimeout as sleep } from 'node:timers/promises';
import {
  CLIENT_CAPABILITIES_META_KEY,
  type Client,
  isInputRequiredResult,
  LOG_LEVEL_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  type RequestOptions,
} from '@modelcontextprotocol/client';
import type { Caller } from './caller.js';

/** Makes one request. `extra` belongs in its parameters. */
export type Send<T> = (client: Client, extra: object, options: RequestOptions) => Promise<T>;

const MAX_ROUNDS = 100;
const PAUSE_MS = 250;
/** Progress restarts the timeout, but cannot keep a request open for ever. */
const MAX_TOTAL_MS = 86_400_000;

/** Sends a request, and sends it again with the caller's answers for as long as the server needs input. */
export async function exchange<T>(client: Client, send: Send<T>, caller: Caller, timeout: number): Promise<T> {
  const { signal, onprogress, capabilities = {} } = caller;
  const isModern = client.getProtocolEra() === 'modern';
  const _meta = isModern
    ? {
        ...caller.meta,
        [CLIENT_CAPABILITIES_META_KEY]: capabilities,
        ...(caller.log && { [LOG_LEVEL_META_KEY]: 'debug' }),
      }
    : caller.meta;
  const options = {
    signal,
    onprogress,
    timeout,
    resetTimeoutOnProgress: true,
    maxTotalTimeout: MAX_TOTAL_MS,
    allowInputRequired: true,
  };
  let input: object = isModern && caller.inputResponses ? { inputResponses: caller.inputResponses } : {};
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const result = await send(client, { ...(_meta && { _meta }), ...input }, options);
    if (!isModern || !isInputRequiredResult(result)) return result;
    const { inputRequests = {}, requestState } = result;
    const isQuestion = Object.keys(inputRequests).length > 0;
    const inputResponses = await (isQuestion
      ? askCaller(caller, inputRequests)
      : sleep(PAUSE_MS, undefined, { signal }));
    input = { inputResponses, requestState };
  }
  throw new Error(`it still needed input after ${MAX_ROUNDS} rounds`);
}

export function askCaller(
  caller: Caller | undefined,
  requests: Parameters<NonNullable<Caller['ask']>>[0],
): Promise<Record<string, unknown>> {
  if (caller?.ask) return caller.ask(requests);
  throw new ProtocolError(ProtocolErrorCode.InvalidRequest, 'The server needs input, and there is nobody to ask.');
}
