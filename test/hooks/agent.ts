import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createGuard } from '../../src/index.js';
import { sekisho, tempFolder } from '../support.js';

export const HOSTS = ['claude-code', 'codex', 'gemini-cli', 'cursor'] as const;
export type HostName = (typeof HOSTS)[number];
export type Use = [tool: string, input: Record<string, unknown>, extra?: Record<string, unknown>];

const claudeEvents = { prompt: 'UserPromptSubmit', before: 'PreToolUse', after: 'PostToolUse' };
const EVENTS = {
  'claude-code': claudeEvents,
  codex: claudeEvents,
  'gemini-cli': { prompt: 'BeforeAgent', before: 'BeforeTool', after: 'AfterTool' },
  cursor: { prompt: 'beforeSubmitPrompt', before: 'preToolUse', after: 'postToolUse' },
};

type Tools = Record<'shell' | 'read' | 'search' | 'write' | 'fetch', (subject: string) => Use>;

const bash = (command: string): Use => ['Bash', { command, description: `Call ${Math.random()}` }];
const claudeTools: Tools = {
  shell: bash,
  read: (file_path) => ['Read', { file_path }],
  search: (pattern) => ['Grep', { pattern }],
  write: (file_path) => ['Write', { file_path, content: 'new' }],
  fetch: (url) => ['WebFetch', { url, prompt: 'Summarise it' }],
};

/** How each host's model does the same five things. */
export const TOOLS: Record<HostName, Tools> = {
  'claude-code': claudeTools,
  codex: {
    shell: bash,
    read: (path) => bash(`sed -n '1,200p' ${path}`),
    search: (pattern) => bash(`rg -n ${pattern}`),
    write: (path) => ['apply_patch', { command: `*** Begin Patch\n*** Add File: ${path}\n+new\n*** End Patch` }],
    fetch: (url) => bash(`curl -s ${url}`),
  },
  'gemini-cli': {
    shell: (command) => ['run_shell_command', { command }],
    read: (file_path) => ['read_file', { file_path }],
    search: (pattern) => ['grep_search', { pattern }],
    write: (file_path) => ['write_file', { file_path, content: 'new' }],
    fetch: (url) => ['web_fetch', { prompt: `Summarise ${url}` }],
  },
  cursor: { ...claudeTools, shell: (command) => ['Shell', { command }] },
};

/** A project with a config, and a guard on its store for the person's side. */
export async function hookProject(config = '', files: Record<string, string> = {}) {
  const store = join(tempFolder(), 'sekisho.db');
  const text = `store: ${JSON.stringify(store)}\n${config.includes('trust:') ? '' : 'trust: { targets: { path: ["./**"] } }'}\n${config}`;
  const root = tempFolder({ 'sekisho.yaml': text, 'README.md': 'old', ...files });
  const guard = await createGuard({ config: join(root, 'sekisho.yaml') });
  onTestFinished(() => guard.close());
  const answer = async (choice: 'once' | 'session' | 'refuse') =>
    guard.approvals.answer((await guard.approvals.pending()).at(-1)!.id, { choice }, { user: 'local', via: 'test' });
  const labelOf = async (id: string) => (await (await guard.open({ id })).standing()).label;
  return { root, store, guard, answer, labelOf };
}

/** Plays a host: sends the built hook what that host would, and reads the answer as that host would. */
export function agent(host: HostName, root: string, session = 's', common: Record<string, unknown> = {}) {
  let calls = 0;
  const base =
    host === 'cursor'
      ? { conversation_id: session, workspace_roots: [root], cursor_version: '3' }
      : { session_id: session, cwd: root, permission_mode: 'default' };
  const send = (hook_event_name: string, fields: object = {}) => {
    const input = JSON.stringify({ ...base, hook_event_name, ...common, ...fields });
    const { status, stdout, stderr } = sekisho(['hook', host], { input });
    const json = stdout ? JSON.parse(stdout) : {};
    const { permissionDecision, permissionDecisionReason } = json.hookSpecificOutput ?? {};
    const verdict =
      status === 0 ? (permissionDecision ?? json.decision ?? json.permission ?? 'allow') : `exit ${status}`;
    return { verdict, stdout, reason: permissionDecisionReason ?? json.reason ?? json.agent_message ?? stderr };
  };
  const fields = ([tool_name, tool_input, extra]: Use) => ({
    tool_name,
    tool_input,
    tool_use_id: host === 'gemini-cli' ? undefined : `call-${calls}`,
    ...extra,
  });
  const before = (use: Use) => {
    calls++;
    return send(EVENTS[host].before, fields(use));
  };
  const after = (use: Use, tool_response: unknown = 'text') =>
    send(EVENTS[host].after, { ...fields(use), tool_response });
  /** A whole call: the host reports back only if it ran. */
  const run = (use: Use) => {
    const { verdict } = before(use);
    if (verdict === 'allow') after(use);
    return verdict;
  };
  const prompt = (text: string, extra = {}) => send(EVENTS[host].prompt, { prompt: text, ...extra });
  return { ...TOOLS[host], send, before, after, run, prompt, stop: host === 'claude-code' ? 'ask' : 'deny' };
}
