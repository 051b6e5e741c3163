import { writeFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { mailTools } from './mail.mjs';

const server = new McpServer({ name: 'mail', version: '1' });
for (const [name, { schema, run }] of Object.entries(mailTools(process.cwd()))) {
  server.registerTool(name, { inputSchema: schema }, async (args) => ({
    content: [{ type: 'text', text: JSON.stringify(await run(args)) }],
  }));
}
writeFileSync('server.pid', String(process.pid));
await server.connect(new StdioServerTransport());
