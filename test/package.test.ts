import { execFile } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, test } from 'vitest';
import { ROOT, tempFolder } from './support.js';

// npm tells its scripts about this project through the environment, which must not reach an install elsewhere.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name)),
);
const run = async (cwd, command, ...args) => (await promisify(execFile)(command, args, { cwd, env })).stdout;

/** The working tree as a repository of its own, so that packing it cannot disturb the other tests' build. */
async function freshRepository() {
  const copy = tempFolder();
  const files = (await run(ROOT, 'git', 'ls-files', '-co', '--exclude-standard', '-z')).split('\0');
  for (const file of files.filter((name) => name && existsSync(join(ROOT, name))))
    cpSync(join(ROOT, file), join(copy, file));
  await run(copy, 'git', 'init', '-q');
  await run(copy, 'git', 'add', '.');
  await run(copy, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Copy');
  return copy;
}

const sources = {
  'a git URL': async () => `git+${pathToFileURL(await freshRepository())}`,
  'a tarball': async () => {
    const copy = await freshRepository();
    await run(copy, 'npm', 'ci');
    return join(copy, (await run(copy, 'npm', 'pack', '--silent')).trim().split('\n').at(-1));
  },
};

// Installing needs a package registry and a minute, so it is left to CI.
test.skipIf(!process.env.CI).each(Object.keys(sources))(
  'installed from %s with no optional peer, the demo, the gateway and the library work',
  async (source) => {
    const server = {
      command: 'node',
      args: ['node_modules/@modelcontextprotocol/server-filesystem/dist/index.js', '.'],
    };
    const app = tempFolder({
      'package.json': '{"type":"module"}',
      'sekisho.yaml': JSON.stringify({ servers: { files: server } }),
      'notes.txt': 'precious',
    });
    await run(app, 'npm', 'install', await sources[source]());
    expect(['pg', 'langchain', '@openai/agents'].filter((peer) => existsSync(join(app, 'node_modules', peer)))).toEqual(
      [],
    );
    const command = join(app, 'node_modules/.bin/sekisho');
    expect(await run(app, command, 'demo')).toContain('all good');

    const client = new Client({ name: 'test', version: '1' });
    await client.connect(new StdioClientTransport({ command, args: ['gateway'], cwd: app, env: env as any }));
    const path = join(app, 'notes.txt');
    const read = await client.callTool({ name: 'read_text_file', arguments: { path } });
    const write = await client.callTool({ name: 'write_file', arguments: { path, content: 'gone' } });
    await client.close();
    expect([read.content[0].text, write.isError, readFileSync(path, 'utf8')]).toEqual(['precious', true, 'precious']);

    const imports = ['', '/ai', '/patterns', '/program', '/testing', '/unsafe'].map(
      (path) => `await import('sekisho${path}');`,
    );
    expect(await run(app, 'node', '--input-type=module', '-e', `${imports.join('')}console.log('loaded')`)).toBe(
      'loaded\n',
    );
  },
  900_000,
);
