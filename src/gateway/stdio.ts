import { once } from 'node:events';
import { ProtocolErrorCode } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Gateway } from './gateway.js';
import { ignore } from './host/relay.js';
import { limitLines } from './line-limit.js';
import { mcpServer } from './mcp-server.js';
import { Watching } from './methods/watching.js';
import type { Principal } from './principal.js';
import { MIB } from './upstream/launch.js';
import { tooLarge } from './upstream/lost.js';

/** Serves one host on standard input and output, until it closes them. */
export async function serveOverStdio(gateway: Gateway, principal: Principal): Promise<void> {
  const maxBytes = gateway.guard.config.gateway.maxMessageMb * MIB;
  const lines = limitLines(maxBytes, (id) => {
    const error = { code: ProtocolErrorCode.InvalidRequest, message: `Nothing has happened: ${tooLarge(maxBytes)}.` };
    transport.send({ jsonrpc: '2.0', id, error }).catch(ignore);
  });
  const transport = new StdioServerTransport(process.stdin.pipe(lines), process.stdout, { maxBufferSize: Infinity });
  process.stdout.setMaxListeners(0);
  const watching = new Watching(gateway, principal.user);
  serveStdio(({ era }) => mcpServer(gateway, principal, era, watching), { transport });
  const deliver = transport.onmessage;
  transport.onmessage = (message) => {
    watching.notice(message);
    deliver?.(message);
  };
  await once(lines, 'end');
}
