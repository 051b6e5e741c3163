import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT, tempFolder } from '../support.js';
import { listening, project } from './support.js';

const SUITE = join(ROOT, 'node_modules/@modelcontextprotocol/conformance/dist/index.js');
const FIXTURE = join(ROOT, 'test/gateway/conformance-server.mjs');

/** Both ask for the host's roots, which would let a host change the folders that the config gives a server. */
const REFUSED = ['input-required-result-basic-list-roots', 'input-required-result-multiple-input-requests'];

/** The scenarios in which at least one check passed and none failed or warned. */
async function passed(url: string) {
  const output = tempFolder();
  await promisify(execFile)(process.execPath, [SUITE, 'server', '--url', url, '--suite', 'all', '-o', output], {
    maxBuffer: 2 ** 26,
  }).catch(() => undefined);
  return readdirSync(output).flatMap((run) => {
    const checks = JSON.parse(readFileSync(join(output, run, 'checks.json'), 'utf8'));
    const statuses = checks.map(({ status }: any) => status);
    const isPassed = statuses.includes('SUCCESS') && !statuses.includes('FAILURE') && !statuses.includes('WARNING');
    return isPassed ? [run.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, '')] : [];
  });
}

/** The suite cannot send a token, so this adds one and changes nothing else. */
async function withToken(url: string, token: string) {
  const proxy = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    const forwarded = request(url, { method: incoming.method, headers }, (response) => {
      outgoing.writeHead(response.statusCode!, response.headers).flushHeaders();
      response.pipe(outgoing);
    });
    outgoing.on('close', () => forwarded.destroy());
    incoming.pipe(forwarded).on('error', () => outgoing.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close().closeAllConnections());
  return `http://127.0.0.1:${(proxy.address() as any).port}/mcp`;
}

// The suite itself needs Node 22.
test.skipIf(Number.parseInt(process.versions.node, 10) < 22)(
  'every conformance scenario that the fixture passes directly passes through the gateway',
  { timeout: 600_000 },
  async () => {
    const fixture = await listening([FIXTURE, 'http', 'both']);
    const direct = await passed(fixture.url);
    expect(direct.length).toBeGreaterThanOrEqual(48);

    const names = readFileSync(FIXTURE, 'utf8').match(/\b(?:test_\w+|json_schema_2020_12_tool)(?=:)/g)!;
    const tools = Object.fromEntries(names.map((name) => [name, { reads: ['untrusted'], effect: 'none' }]));
    const gateway = await project({ servers: { fixture: { url: fixture.url } }, tools }).listen({
      SEKISHO_TOKEN: 'token',
    });
    const through = await passed(await withToken(gateway.url, 'token'));
    expect(direct.filter((scenario) => !through.includes(scenario)).sort()).toEqual(REFUSED);
  },
);
