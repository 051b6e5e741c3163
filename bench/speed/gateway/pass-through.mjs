// A gateway with no policy, on the SDK.
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Server } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';

const identity = { name: 'pass-through', version: '1' };
const client = new Client(identity);
await client.connect(new StdioClientTransport({ command: process.execPath, args: [process.argv[2]] }));
const server = new Server(identity, { capabilities: { tools: {} } });
server.setRequestHandler('tools/list', () => client.listTools());
server.setRequestHandler('tools/call', ({ params }) => client.callTool(params));
server.onclose = () => client.close();
await server.connect(new StdioServerTransport());
