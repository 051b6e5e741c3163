import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { ProtocolErrorCode, type RequestId } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Gateway } from './gateway.js';
import { ignore } from './host/relay.js';
import { limitLines } from './line-limit.js';
import { watchMalformed } from './malformed.js';
import { mcpServer } from './mcp-server.js';
import { Watching } from './methods/watching.js';
import type { Principal } from './principal.js';
import { MIB } from './upstream/launch.js';
import { tooLarge } from './upstream/lost.js';

/** How long requests that came before the end of input may still take, as when a script pipes them in. */
const LAST_REPLIES_MS = 2000;
const POLL_MS = 10;

/** Serves one host on standard input and output, until it closes them. */
export async function serveOverStdio(gateway: Gateway, principal: Principal): Promise<void> {
  const maxBytes = gateway.guard.config.gateway.maxMessageMb * MIB;
  const refuse = (message: string, id?: RequestId): void =>
    void transport
      .send({ jsonrpc: '2.0', id, error: { code: ProtocolErrorCode.InvalidRequest, message } })
      .catch(ignore);
  const lines = limitLines(maxBytes, (id) => refuse(`Nothing has happened: ${tooLarge(maxBytes)}.`, id));
  // The transport would drop every reply as soon as its input ended.
  process.stdin.pipe(lines, { end: false });
  const transport = new StdioServerTransport(lines, process.stdout, { maxBufferSize: Infinity });
  const malformed = watchMalformed(lines);
  process.stdout.setMaxListeners(0);
  const watching = new Watching(gateway, principal.user);
  serveStdio(({ era }) => mcpServer(gateway, principal, era, watching), { transport });

  const unanswered = new Set<unknown>();
  const [deliver, send] = [transport.onmessage, transport.send.bind(transport)];
  transport.onmessage = (message) => {
    if ('method' in message && !watching.notice(message)) {
      if ('id' in message) unanswered.add(message.id);
      else if (message.method === 'notifications/cancelled') unanswered.delete(message.params?.requestId);
    }
    deliver?.(message);
  };
  transport.send = async (message) => {
    await send(message).catch((error) => {
      if (!(error instanceof RangeError && 'result' in message)) throw error;
      const tooDeep = {
        code: ProtocolErrorCode.InternalError,
        message: 'It ran, but its result is nested too deeply to pass on.',
      };
      return send({ jsonrpc: '2.0', id: message.id, error: tooDeep });
    });
    if (!('method' in message)) unanswered.delete(message.id);
  };
  transport.onerror = () => {
    const line = malformed();
    refuse('Each line must be one JSON-RPC 2.0 message.', line?.isRequest ? line.id : undefined);
  };

  await once(process.stdin, 'end').catch(ignore);
  const deadline = Date.now() + LAST_REPLIES_MS;
  while (unanswered.size > 0 && Date.now() < deadline) await sleep(POLL_MS);
}
