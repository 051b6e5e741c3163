// Serves an MCP server as `node FILE [stdio|http] [legacy|modern|both|sse] [PORT]`. Over HTTP it prints its URL.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import {
  createMcpHandler,
  hostHeaderValidationResponse,
  InMemoryServerEventBus,
  isLegacyRequest,
  localhostAllowedHostnames,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';

const [transport = 'stdio', eras = 'legacy', port = '0'] = process.argv.slice(2);
const LIMIT = 2 ** 28;

export const bus = new InMemoryServerEventBus();

export async function serve(factory) {
  const lasting = () => {
    const mcp = factory();
    const server = mcp.server ?? mcp;
    server.onclose = bus.subscribe(({ kind, uri }) => {
      const method = uri ? 'resources/updated' : kind.replace('_', '/');
      server.notification({ method: `notifications/${method}`, ...(uri && { params: { uri } }) }).catch(() => {});
    });
    return mcp;
  };
  if (transport === 'stdio') {
    const wire = new StdioServerTransport(undefined, undefined, { maxBufferSize: LIMIT });
    if (eras === 'legacy') return lasting().connect(wire);
    return serveStdio(lasting, { transport: wire, legacy: eras === 'modern' ? 'reject' : 'serve' });
  }
  const modern = createMcpHandler(factory, { legacy: 'reject', bus, maxRequestBodySize: LIMIT });
  const sessions = new Map();
  const legacy = async (request) => {
    const id = request.headers.get('mcp-session-id');
    if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
    const wire = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      maxRequestBodySize: LIMIT,
      onsessioninitialized: (given) => sessions.set(given, wire),
      onsessionclosed: (given) => sessions.delete(given),
    });
    await lasting().connect(wire);
    return wire.handleRequest(request);
  };
  const sse = async (request) => {
    if (request.method === 'POST') {
      const wire = sessions.get(new URL(request.url).search);
      wire?.onmessage(await request.json());
      return new Response(null, { status: wire ? 202 : 405 });
    }
    const { readable, writable } = new TextEncoderStream();
    const [stream, id] = [writable.getWriter(), `?${randomUUID()}`];
    const wire = {
      start: () => void stream.write(`event: endpoint\ndata: /mcp${id}\n\n`),
      send: (message) => stream.write(`data: ${JSON.stringify(message)}\n\n`),
    };
    sessions.set(id, wire);
    await lasting().connect(wire);
    return new Response(readable, { headers: { 'content-type': 'text/event-stream' } });
  };
  const route = async (request) => {
    if (eras === 'sse') return sse(request);
    const { EXPECTED_TOKEN } = process.env;
    if (EXPECTED_TOKEN && request.headers.get('authorization') !== `Bearer ${EXPECTED_TOKEN}`)
      return new Response(null, { status: 401 });
    const isLegacy = eras === 'legacy' || (eras === 'both' && (await isLegacyRequest(request)));
    return (
      hostHeaderValidationResponse(request, localhostAllowedHostnames()) ?? (isLegacy ? legacy : modern.fetch)(request)
    );
  };
  const server = createServer(getRequestListener(route)).listen(Number(port), '127.0.0.1', () =>
    console.error(`http://127.0.0.1:${server.address().port}/mcp`),
  );
}
