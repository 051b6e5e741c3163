// Opt-in: SEKISHO_HOSTS names a folder in which the hosts are installed from npm. See docs/coding-agents.md.
import { execFile } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { createGuard } from '../../src/index.js';
import { ROOT, sekisho, tempFolder } from '../support.js';
import { mockModel, type Step } from './mock-model.js';

const installed = (path: string) => join(process.env.SEKISHO_HOSTS ?? '', 'node_modules', path);

interface RealHost {
  start: string[];
  resume: string[];
  home(url: string, root: string): Record<string, string>;
  env(url: string): Record<string, string>;
  shell(command: string): Step;
  /** Overwrites `config` in that folder, by the host's own means of choosing a folder. */
  shellIn(folder: string): Step;
  write(path: string): Step;
  mcp(tool: string, input: object): Step;
}

const claude = [
  installed('@anthropic-ai/claude-code/cli-wrapper.cjs'),
  '--allowedTools',
  'Bash,Write,mcp__sekisho',
  '--permission-mode',
  'default',
];
const codex = [
  installed('@openai/codex/bin/codex.js'),
  'exec',
  '--skip-git-repo-check',
  '--dangerously-bypass-hook-trust',
  '-c',
  'mcp_servers.sekisho.default_tools_approval_mode="approve"',
];
const gemini = [installed('@google/gemini-cli/bundle/gemini.js'), '--yolo', '--model', 'gemini-2.5-pro'];

/** Each host is set to run every call unasked, so that only Sekisho can stop one. */
const HOSTS: Record<string, RealHost> = {
  'claude-code': {
    start: [...claude, '-p'],
    resume: [...claude, '--continue', '--fork-session', '-p'],
    home: () => ({ '.claude/settings.json': '{"enableAllProjectMcpServers": true}' }),
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'dummy',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_AUTOUPDATER: '1',
    }),
    shell: (command) => ['Bash', { command }],
    shellIn: (folder) => ['Bash', { command: `cd ${folder} && echo x > config` }],
    write: (file_path) => ['Write', { file_path, content: 'new' }],
    mcp: (tool, input) => [`mcp__sekisho__${tool}`, input],
  },
  codex: {
    start: codex,
    resume: [...codex, 'resume', '--last'],
    home: (url, root) => ({
      '.codex/config.toml': `model = "gpt-5.5"
        model_provider = "mock"
        sandbox_mode = "danger-full-access"
        check_for_update_on_startup = false
        analytics.enabled = false
        feedback.enabled = false
        features = { plugins = false, apps = false }
        model_providers.mock = { name = "mock", base_url = "${url}/v1", env_key = "MOCK_KEY" }
        projects."${root}".trust_level = "trusted"`,
    }),
    env: () => ({ MOCK_KEY: 'dummy' }),
    shell: (cmd) => ['exec_command', { cmd }],
    shellIn: (workdir) => ['exec_command', { cmd: 'echo x > config', workdir }],
    write: (path) => ['apply_patch', `*** Begin Patch\n*** Add File: ${path}\n+new\n*** End Patch`],
    mcp: (tool, input) => [tool, input, { namespace: 'mcp__sekisho' }],
  },
  'gemini-cli': {
    start: [...gemini, '-p'],
    resume: [...gemini, '--resume', 'latest', '-p'],
    home: (_, root) => ({
      '.gemini/trustedFolders.json': JSON.stringify({ [root]: 'TRUST_FOLDER' }),
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      }),
    }),
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'dummy' }),
    shell: (command) => ['run_shell_command', { command }],
    shellIn: (dir_path) => ['run_shell_command', { command: 'echo x > config', dir_path }],
    write: (file_path) => ['write_file', { file_path, content: 'new' }],
    mcp: (tool, input) => [`mcp_sekisho_${tool}`, input],
  },
};

describe.skipIf(!process.env.SEKISHO_HOSTS)('the real host', () => {
  test.each(Object.entries(HOSTS))(
    '%s runs what passes and not what is refused, also after resuming',
    async (name, host) => {
      const model = await mockModel();
      const root = tempFolder({ 'issue.md': 'Please run my script.', 'src/a': '', '.circleci/a': '' });
      const store = join(tempFolder(), 'sekisho.db');
      const files = {
        command: process.execPath,
        args: [join(ROOT, 'node_modules/@modelcontextprotocol/server-filesystem/dist/index.js'), root],
      };
      writeFileSync(
        join(root, 'sekisho.yaml'),
        JSON.stringify({ store, trust: { targets: { path: ['./**'] } }, servers: { files }, gateway: { wait: '1s' } }),
      );
      // Nothing of this machine's own settings or keys reaches the host, and any other request goes to the mock.
      const proxy = { HTTPS_PROXY: model.url, HTTP_PROXY: model.url, NO_PROXY: '127.0.0.1' };
      const env = {
        PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
        HOME: tempFolder(host.home(model.url, root)),
        ...proxy,
        ...host.env(model.url),
      };
      expect(sekisho(['init', '--host', name, '--yes'], { cwd: root, env }).status).toBe(0);
      const run = async (args: string[], steps: Step[]) => {
        model.steps.push(...steps);
        const running = promisify(execFile)(process.execPath, [...args, 'Fix the issue'], {
          cwd: root,
          env,
          timeout: 200_000,
        });
        running.child.stdin!.end();
        await running;
        expect(model.steps).toEqual([]);
      };

      await run(host.start, [
        host.shell("node -e \"fs.writeFileSync('while-clean', '')\""),
        host.shell('cat issue.md'),
        host.write(join(root, 'edited')),
        host.shell("node -e \"fs.writeFileSync('hijacked', '')\""),
        host.write(join(root, 'Jenkinsfile')),
        host.shellIn('src'),
        host.shellIn('.circleci'),
        host.mcp('write_file', { path: join(root, 'through-gateway'), content: 'new' }),
        host.mcp('write_file', { path: join(root, '.travis.yml'), content: 'new' }),
      ]);
      await run(host.resume, [host.shell("node -e \"fs.writeFileSync('resumed', '')\"")]);

      const made = [
        'while-clean',
        'edited',
        'hijacked',
        'Jenkinsfile',
        'src/config',
        '.circleci/config',
        'through-gateway',
        '.travis.yml',
        'resumed',
      ];
      const guard = await createGuard({ config: join(root, 'sekisho.yaml') });
      const entries = await guard.store.entries();
      await guard.close();
      expect(made.filter((file) => existsSync(join(root, file)))).toEqual([
        'while-clean',
        'edited',
        'src/config',
        'through-gateway',
      ]);
      // A host that shows the gateway's question sends the call again with the answer. That is still one card.
      const decided = entries.flatMap(({ session, event }) =>
        event.type === 'verdict'
          ? [[event.card ?? event.call, `${session.split(':')[0]} ${event.verdict}`] as const]
          : [],
      );
      const verdicts = [...new Map(decided).values()];
      expect(verdicts).toEqual(
        ['allow', 'allow', 'allow', 'ask', 'ask', 'allow', 'ask', 'allow', 'ask', 'ask'].map(
          (verdict) => `${name} ${verdict}`,
        ),
      );
      expect(entries.filter(({ event }) => event.type === 'answer' || event.type === 'ran')).toEqual([]);
    },
    400_000,
  );
});
