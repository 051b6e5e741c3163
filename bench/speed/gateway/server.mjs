// The server behind every contender. `read` gives as many bytes of prose as it is asked for.
import { Server } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';

const LINE = 'The "quarterly" figures for the northern region arrived late, and nobody has read them yet.\n';
const inputSchema = { type: 'object', properties: { bytes: { type: 'integer' }, to: { type: 'string' } } };

const server = new Server({ name: 'bench', version: '1' }, { capabilities: { tools: {} } });
server.setRequestHandler('tools/list', () => ({ tools: ['read', 'send'].map((name) => ({ name, inputSchema })) }));
server.setRequestHandler('tools/call', ({ params }) => ({
  content: [{ type: 'text', text: ''.padEnd(params.arguments.bytes ?? 0, LINE) }],
}));
await server.connect(new StdioServerTransport());
