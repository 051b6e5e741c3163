import type { JSONRPCErrorResponse, RequestId } from '@modelcontextprotocol/client';
import { MIB } from './launch.js';

/** The code of a reply that a transport makes up for one that will never come. It never leaves this process. */
export const LOST = -1619;

export function lostReply(id: RequestId, message: string): JSONRPCErrorResponse {
  return { jsonrpc: '2.0', id, error: { code: LOST, message } };
}

export function tooLarge(maxBytes: number): string {
  return `the message is larger than the limit of ${maxBytes / MIB} MiB (gateway.maxMessageMb)`;
}
