import { z } from 'zod';
import { section, word } from './parts.js';

/** One MCP server, in the shape of a host's `mcpServers`. */
export const serverSection = section({
  command: z.string().min(1).optional(),
  args: z.array(word).optional(),
  env: z.record(z.string(), word).optional(),
  cwd: z.string().optional(),
  url: z.string().optional(),
  headers: z.record(z.string(), word).optional(),
}).refine((server) => (server.command === undefined) !== (server.url === undefined), 'needs either "command" or "url"');

export const gatewaySection = section({});
