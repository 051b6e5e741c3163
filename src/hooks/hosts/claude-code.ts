import type { Args } from '../../kernel/call.js';
import { NO_CONTRACT } from '../../kernel/contract.js';
import { isRecord } from '../../targets/fields.js';
import {
  glob,
  grep,
  inert,
  onFiles,
  outsideSandbox,
  read,
  shell,
  shows,
  toolTable,
  WRITE,
  webFetch,
  webSearch,
} from '../built-ins.js';
import type { BuiltIn } from '../described.js';
import {
  type Decision,
  type Happening,
  type Host,
  ignored,
  located,
  optionalText,
  record,
  started,
  type ToolUse,
  text,
} from '../host.js';

const HARMLESS =
  /^(?:Stop|Notification|SessionEnd|Subagent|P(?:re|ost)Compact|Permission|PostToolBatch|Setup|Interrupt)/;

/** In any other mode an `ask` may be answered by something other than a person, or by nobody. */
const ASKING_MODES = new Set<unknown>(['default', 'acceptEdits', 'plan']);

/** Turns that the host writes itself, in versions that do not say so. */
const INJECTED = /^\s*<(?:task-notification|teammate-message|channel|cross-session-message)\b/;

function bash(foreign: boolean): BuiltIn {
  return ({ command, dangerouslyDisableSandbox, allowed_domains }, place) => {
    // A grant for the command in the sandbox must not cover the same command outside it.
    const escapes = {
      ...(dangerouslyDisableSandbox ? { dangerouslyDisableSandbox } : {}),
      ...(allowed_domains ? { allowed_domains } : {}),
    };
    const isOut = Object.keys(escapes).length > 0;
    return { ...shell(command, isOut ? outsideSandbox(place) : place, { foreign }), args: { command, ...escapes } };
  };
}

const tools = toolTable({
  Bash: bash(false),
  PowerShell: bash(true),
  Glob: glob('path', 'pattern'),
  'Read NotebookRead LS LSP': read('file_path notebook_path path filePath'),
  Grep: grep('path', 'glob'),
  'Write Edit MultiEdit NotebookEdit': onFiles(WRITE, 'file_path notebook_path'),
  WebFetch: webFetch,
  WebSearch: webSearch,
  'ListMcpResourcesTool ReadMcpResourceTool ReadMcpResourceDirTool ReadNotifications Skill': shows,
  // A subagent's calls come through the same hooks under the same session. One that runs elsewhere has no contract.
  'Agent Task': ({ isolation }) => (isolation === 'remote' ? { contract: NO_CONTRACT } : undefined),
  'TodoWrite TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop BashOutput KillShell CronList ListAgents':
    inert,
  'AskUserQuestion EnterPlanMode ExitPlanMode ToolSearch StructuredOutput ReportFindings': inert,
});

function toolUse(input: Args): ToolUse {
  const tool = text(input, 'tool_name');
  const [, server, name] = /^mcp__(.+?)__(.+)$/.exec(tool) ?? [];
  const listed = isRecord(input.mcp_server) ? optionalText(input.mcp_server, 'name') : undefined;
  const mcp = name === undefined ? undefined : { name, server: listed ?? server };
  return { tool, args: record(input, 'tool_input'), id: optionalText(input, 'tool_use_id'), mcp };
}

export function happening(input: Args): Happening | undefined {
  switch (input.hook_event_name) {
    case 'SessionStart':
      return started(input);
    case 'UserPromptSubmit': {
      const prompt = optionalText(input, 'prompt') ?? '';
      const { source = 'user', agent_id, attachments } = input;
      const isTyped = (source === 'user' || source === 'sdk') && agent_id == null && !INJECTED.test(prompt);
      return { type: 'prompt', text: isTyped ? prompt : undefined, hasExtras: attachments != null };
    }
    case 'PreToolUse':
      return { type: 'before', use: toolUse(input), canAsk: ASKING_MODES.has(input.permission_mode) };
    case 'PostToolUse':
      return { type: 'after', use: toolUse(input), status: 'done', result: input.tool_response };
    case 'PostToolUseFailure':
      return { type: 'after', use: toolUse(input), status: input.is_interrupt ? 'unknown' : 'failed' };
    default:
      return ignored(input, HARMLESS);
  }
}

/** A pass prints nothing, because `allow` would skip the host's own permission rules. */
export function reply(decision: Decision): unknown {
  if (decision.verdict === 'pass') return undefined;
  const { verdict, reason } = decision;
  return {
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: verdict, permissionDecisionReason: reason },
  };
}

export const claudeCode: Host = {
  name: 'claude-code',
  tools,
  read: (input) => located(input, happening(input)),
  reply,
};
