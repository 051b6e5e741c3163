import type { CallToolResult } from '@modelcontextprotocol/client';
import type { ProgramTool } from '../program/index.js';
import type { ServerTool } from './tool.js';

/** A server's tool, for a program to call. */
export function programTool({
  tool,
  definition,
  contract,
  toolCall,
  call,
  unwrap,
}: ServerTool): ProgramTool<CallToolResult> {
  const { description, inputSchema, outputSchema } = definition;
  return { name: tool, description, inputSchema, outputSchema, contract, call: toolCall, execute: call, unwrap };
}
