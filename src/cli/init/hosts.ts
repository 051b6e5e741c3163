import { existsSync } from 'node:fs';
import { posix, win32 } from 'node:path';
import { select } from '../../targets/fields.js';
import { HostFile } from './document.js';

/** The machine and the project that are being set up. */
export interface Site {
  readonly root: string;
  readonly home: string;
  readonly platform: NodeJS.Platform;
  readonly env: NodeJS.ProcessEnv;
}

interface HookSetup {
  readonly file: string;
  /** For each event, the entry that runs this command. */
  entries(command: string): Readonly<Record<string, object>>;
  /** Whether the host's settings say that it runs every command in a sandbox. */
  isSandboxed(): boolean;
}

export interface HostSetup {
  readonly name: string;
  /** Files or folders whose presence shows that the host is in use. */
  readonly signs: readonly string[];
  readonly servers: {
    readonly file: string;
    readonly key: string;
    /** How an entry asks the host to pass on a variable. Without it, servers get the host's environment or none at all. */
    readonly passOn?: (variable: string) => string;
    /** Why a server has to stay where it is, if the host's other settings give a reason. */
    readonly whyStay?: (server: string) => string | undefined;
  };
  readonly hooks?: HookSetup;
  /** What the person still has to do. */
  readonly next: string;
}

/** In seconds. The hook itself gives up sooner. */
const TIMEOUT = 30;

const each = (events: string, entry: object): Record<string, object> =>
  Object.fromEntries(events.split(' ').map((event) => [event, entry]));

/** Every value of a setting in these files, the one that wins first. */
function setting(files: readonly string[], path: string): unknown[] {
  return files.flatMap((file) => select(new HostFile(file).get(), path));
}

export function hostsAt({ root, home, platform, env }: Site): HostSetup[] {
  const { join } = platform === 'win32' ? win32 : posix;
  const here = (path: string): string => join(root, path);
  const applications =
    platform === 'win32'
      ? (env.APPDATA ?? join(home, 'AppData/Roaming'))
      : platform === 'darwin'
        ? join(home, 'Library/Application Support')
        : (env.XDG_CONFIG_HOME ?? join(home, '.config'));
  const claudeHome = env.CLAUDE_CONFIG_DIR ?? join(home, '.claude');
  const claude = [
    here('.claude/settings.local.json'),
    here('.claude/settings.json'),
    join(claudeHome, 'settings.json'),
  ];
  const codexHome = env.CODEX_HOME ?? join(home, '.codex');
  const codex = [here('.codex/config.toml'), join(codexHome, 'config.toml')];
  const gemini = [here('.gemini/settings.json'), join(home, '.gemini/settings.json')];
  const editorVariable = (name: string): string => `\${env:${name}}`;
  return [
    {
      name: 'claude-code',
      signs: [here('.claude'), here('.mcp.json'), claudeHome],
      servers: {
        file: here('.mcp.json'),
        key: 'mcpServers',
        whyStay(server) {
          if (setting(claude, 'disabledMcpjsonServers').includes(server)) return 'it is switched off';
          const rules = [...setting(claude, 'permissions.deny'), ...setting(claude, 'permissions.ask')];
          return rules.some((rule) => String(rule).startsWith(`mcp__${server}`))
            ? 'a permission rule names it'
            : undefined;
        },
      },
      hooks: {
        file: here('.claude/settings.json'),
        entries: (command) =>
          each('SessionStart UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure', {
            hooks: [{ type: 'command', command, timeout: TIMEOUT, onFailure: 'block' }],
          }),
        isSandboxed: () =>
          platform !== 'win32' &&
          setting(claude, 'sandbox.enabled')[0] === true &&
          setting(claude, 'sandbox.excludedCommands').length === 0,
      },
      next: 'Start a new Claude Code session in this folder.',
    },
    {
      name: 'claude-desktop',
      signs: [join(applications, 'Claude')],
      servers: { file: join(applications, 'Claude/claude_desktop_config.json'), key: 'mcpServers' },
      next: 'Restart Claude Desktop.',
    },
    {
      name: 'cursor',
      signs: [here('.cursor'), join(home, '.cursor')],
      servers: { file: here('.cursor/mcp.json'), key: 'mcpServers', passOn: editorVariable },
      hooks: {
        file: here('.cursor/hooks.json'),
        entries: (command) => ({
          ...each('beforeSubmitPrompt subagentStart beforeMCPExecution afterMCPExecution', {
            command,
            timeout: TIMEOUT,
            failClosed: true,
          }),
          // These do not name a call's server, so MCP tools are left to the events that do.
          ...each('preToolUse postToolUse postToolUseFailure', {
            command,
            matcher: '^(?!MCP:)',
            timeout: TIMEOUT,
            failClosed: true,
          }),
        }),
        // Cursor keeps that choice in its own database.
        isSandboxed: () => false,
      },
      next: 'Reload the Cursor window.',
    },
    {
      name: 'vscode',
      signs: [here('.vscode/mcp.json'), join(applications, 'Code')],
      servers: { file: here('.vscode/mcp.json'), key: 'servers', passOn: editorVariable },
      next: 'Start the server in VS Code. Its own shell and file tools are not guarded.',
    },
    {
      name: 'codex',
      signs: [here('.codex'), codexHome],
      servers: { file: here('.codex/config.toml'), key: 'mcp_servers' },
      hooks: {
        file: here('.codex/hooks.json'),
        entries: (command) =>
          each('SessionStart UserPromptSubmit PreToolUse PostToolUse', {
            hooks: [{ type: 'command', command, timeout: TIMEOUT }],
          }),
        isSandboxed: () =>
          platform !== 'win32' &&
          !codex.some((file) => existsSync(file) && new HostFile(file).text.includes('danger-full-access')),
      },
      next: 'Start Codex, trust this folder, and accept the new hooks under /hooks. Until then Codex skips them.',
    },
    {
      name: 'gemini-cli',
      signs: [here('.gemini'), join(home, '.gemini')],
      servers: {
        file: here('.gemini/settings.json'),
        key: 'mcpServers',
        passOn: (name) => `\${${name}}`,
        whyStay(server) {
          const allowed = setting(gemini, 'mcp.allowed');
          return allowed.length > 0 || setting(gemini, 'mcp.excluded').includes(server)
            ? 'mcp.allowed or mcp.excluded applies to it'
            : undefined;
        },
      },
      hooks: {
        file: here('.gemini/settings.json'),
        entries: (command) =>
          each('SessionStart BeforeAgent BeforeTool AfterTool', {
            hooks: [{ name: 'sekisho', type: 'command', command, timeout: TIMEOUT * 1000 }],
          }),
        isSandboxed: () =>
          setting(gemini, 'tools.sandbox').some(
            (value, index) => index === 0 && (value === true || (typeof value === 'string' && value !== 'false')),
          ),
      },
      next: 'Start Gemini CLI and trust this folder. Until then it skips the hooks.',
    },
  ];
}
