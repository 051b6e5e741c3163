import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Row, race } from './measure.js';

const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const SERVER = fileURLToPath(new URL('../../test/catalog/mock-server.mjs', import.meta.url));

const CONTRACTS = [
  '{ reads: [untrusted, private], effect: none, trusted: { id: record } }',
  '{ reads: [], effect: send, targets: { to: address } }',
  '{ reads: [untrusted], effect: fetch, targets: { url: url } }',
  '{ reads: [], effect: irreversible }',
];

const ARGUMENTS = ['id', 'to', 'url', 'title', 'body', 'path'];

/** One server with this many tools, of which four in five have a contract. */
function setUp(folder: string, count: number): { config: string; script: string } {
  const names = Array.from({ length: count }, (_, index) => `tool_${index}`);
  const [config, script] = [join(folder, `${count}.yaml`), join(folder, `${count}.json`)];
  writeFileSync(script, JSON.stringify({ tools: Object.fromEntries(names.map((it) => [it, { args: ARGUMENTS }])) }));
  const contracts = names.flatMap((name, index) => (index % 5 < 4 ? `  ${name}: ${CONTRACTS[index % 5]}\n` : []));
  const servers = JSON.stringify({ mock: { command: process.execPath, args: [SERVER, script] } });
  writeFileSync(config, `servers: ${servers}\ntools:\n${contracts.join('')}`);
  return { config, script };
}

/** The peer only starts the same server and lists its tools, with the SDK's client. */
const LIST = `
  import { Client } from '@modelcontextprotocol/client';
  import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
  const client = new Client({ name: 'list', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: process.argv.slice(1) }));
  await client.listTools();
  await client.close();`;

export async function run(): Promise<Row[]> {
  const folder = mkdtempSync(join(tmpdir(), 'sekisho-bench-'));
  const node = (...args: string[]): unknown =>
    execFileSync(process.execPath, args, { cwd: fileURLToPath(new URL('.', import.meta.url)), maxBuffer: 2 ** 26 });
  const rows: Row[] = [];
  try {
    for (const count of [200, 2000]) {
      const { config, script } = setUp(folder, count);
      const { audit, list } = await race(
        {
          audit: () => node(CLI, 'audit', '--config', config, '--fail-on', 'nothing'),
          list: () => node('--input-type=module', '-e', LIST, SERVER, script),
        },
        5,
      );
      const peer = { name: 'listing them with the SDK', value: list };
      rows.push({ what: `sekisho audit, ${count} tools`, unit: 'ms', sekisho: audit, peer });
    }
    return rows;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
