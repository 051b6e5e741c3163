import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import type { Args } from '../../kernel/call.js';
import { NO_CONTRACT } from '../../kernel/contract.js';
import { isRecord } from '../../targets/fields.js';
import { inert, outsideSandbox, patch, read, shell, shows, toolTable, webSearch } from '../built-ins.js';
import type { BuiltIn } from '../described.js';
import { type Host, located } from '../host.js';
import { happening, reply } from './claude-code.js';

/** The call in hand, and any search that led to it, are at the end of the transcript. */
const TAIL = 2 ** 20;

const SYSTEM_SHELL = /^(?:(?:\/usr)?\/bin\/)?(?:ba|z)?sh$/;

/** The model may choose a command's folder, its shell and whether it leaves the sandbox. See `choicesOf`. */
const bash: BuiltIn = ({ command, workdir, shell: program, sandbox_permissions }, place) => {
  if (program != null && !SYSTEM_SHELL.test(String(program))) return { contract: NO_CONTRACT };
  const isOut = sandbox_permissions != null && sandbox_permissions !== 'use_default';
  const how = { folder: workdir, adrift: workdir === undefined, foreign: process.platform === 'win32' };
  const args = isOut ? { command, sandbox_permissions } : { command };
  return { ...shell(command, isOut ? outsideSandbox(place) : place, how), args };
};

const tools = toolTable({
  Bash: bash,
  apply_patch: patch('command input patch'),
  view_image: read('path'),
  web_search: webSearch,
  'list_mcp_resources list_mcp_resource_templates read_mcp_resource': shows,
  'update_plan request_user_input tool_search list_agent_models': inert,
  'spawn_agent send_input wait_agent resume_agent close_agent': inert,
});

function tailOf(transcript: string | undefined): string {
  if (transcript === undefined || !existsSync(transcript)) return '';
  const file = openSync(transcript, 'r');
  const { size } = fstatSync(file);
  const bytes = Buffer.alloc(Math.min(size, TAIL));
  readSync(file, bytes, 0, bytes.length, size - bytes.length);
  closeSync(file);
  return bytes.toString();
}

/**
 * Codex gives a hook only a command's text, but its transcript has the rest of the call by then. Quotes within any
 * text that the model wrote are escaped there, so such text cannot pass for an entry.
 */
function choicesOf(tail: string, id: string | undefined): Args {
  const isCall = (line: string): boolean =>
    line.includes('"type":"function_call"') && line.includes(`"call_id":${JSON.stringify(id)}`);
  try {
    const given: unknown = JSON.parse(JSON.parse(tail.split('\n').findLast(isCall) ?? '').payload.arguments);
    return isRecord(given)
      ? { workdir: given.workdir ?? '.', shell: given.shell, sandbox_permissions: given.sandbox_permissions }
      : {};
  } catch {
    return {};
  }
}

/** Codex speaks Claude Code's protocol, but lets a call run when a hook answers `ask`. */
export const codex: Host = {
  name: 'codex',
  tools,
  read(input) {
    const event = located(input, happening(input));
    if (!event || event.type === 'start') return event;
    const tail = tailOf(event.transcript);
    // Its web search runs at the provider, with no hook.
    const seen = { ...event, hasExtras: tail.includes('"type":"web_search_call"') };
    if (seen.type !== 'before' && seen.type !== 'after') return seen;
    const { tool, id, args } = seen.use;
    // A flag at launch can switch off the sandbox that the settings speak of. `--yolo` also gives this mode.
    const isOut = input.permission_mode === 'bypassPermissions' || tail.includes('"danger-full-access"');
    const choices = { ...choicesOf(tail, id), ...(isOut && { sandbox_permissions: 'no sandbox' }) };
    const use = tool === 'Bash' ? { ...seen.use, args: { ...args, ...choices } } : seen.use;
    return seen.type === 'before' ? { ...seen, use, canAsk: false } : { ...seen, use };
  },
  reply,
};
