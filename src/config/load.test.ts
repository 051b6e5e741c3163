import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { ROOT, sekisho, tempFolder } from '../../test/support.js';
import { checkArgumentNames } from './arguments.js';
import { loadConfig } from './load.js';
import { configSchema } from './schema.js';

const CLEAN = `policy: flow
trust:
  targets:
    address: ["*@example.com"]
tools:
  send_email: { reads: [], effect: send, targets: { to: address } }
`;
const fileWith = (text) => join(tempFolder({ 'sekisho.yaml': text }), 'sekisho.yaml');
const essence = ({ policy, trust, tools }) => ({ policy, trust, tools });

test.each([
  ['a byte-order mark', `\ufeff${CLEAN}`],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['CR', CLEAN.replaceAll('\n', '\r')],
  ['blank lines', `\n\n${CLEAN.replaceAll('\n', '\n  \n')}`],
  ['sections with nothing in them', `${CLEAN.replace('tools:', '  sources:\ntools:')}servers:\n  # none yet\n`],
])('%s changes nothing', (_, text) => {
  expect(essence(loadConfig(fileWith(text)))).toEqual(essence(loadConfig(fileWith(CLEAN))));
});

test('an object gives the same config as a file', () => {
  const tools = { send_email: { reads: [], effect: 'send' as const, targets: { to: 'address' } } };
  expect(essence(loadConfig({ trust: { targets: { address: ['*@example.com'] } }, tools }))).toEqual(
    essence(loadConfig(fileWith(CLEAN))),
  );
});

test.each([
  [CLEAN.replace(': flow', ':\u00a0flow'), /:1: .*non-breaking/],
  ['```yaml\n'.concat(CLEAN, '```'), /:1: .*Remove the ``` lines/],
  [CLEAN.replace('policy', 'polcy'), /:1: unknown key "polcy". Did you mean "policy"\?/],
  [CLEAN.replace('flow', 'strict'), /:1: policy cannot be "strict". Use one of: flow, rule-of-two/],
  [CLEAN.replace('targets: {', 'target: {'), /:6: tools.send_email: unknown key "target". Did you mean "targets"/],
  [CLEAN.replace('reads: [], ', ''), /:6: tools.send_email needs "reads"/],
  [CLEAN.replace('reads: []', 'reads: private'), /:6: .*reads must be a list/],
  [CLEAN.replace('to: address', 'to: adress'), /:6: .*Did you mean "address"/],
  [CLEAN.replace('address: [', 'addresses: ['), /:4: .*Did you mean "address"/],
  [`${CLEAN}  empty:\n`, /:7: tools.empty must be a map/],
  [`${CLEAN}start:\n`, /:7: start must be a list/],
  [`${CLEAN}users:\n`, /:7: users must be a map/],
  [CLEAN.replace('"*@example.com"', '*@example.com'), /:4: .*Put the value in quotes/],
  [CLEAN.replace('"*@example.com"', '“*@example.com”'), /:4: .*straight quotes/],
  [CLEAN.replace('*@example', 'example'), /:4: .*looks like "ann@example.com"/],
  [CLEAN.replace('  targets', '\ttargets'), /:3: .*Indent with spaces/],
  [`${CLEAN}policy: flow\n`, /:7: .*Keep one of the two/],
  [`${CLEAN}servers:\n  a: { args: [x] }\n`, /:8: servers.a needs either "command" or "url"/],
  [Buffer.from(`\ufeff${CLEAN}`, 'utf16le'), /: is not UTF-8/],
])('a bad config gets the file, the line and the fix, and no stack trace: %#', (text, message) => {
  const cwd = tempFolder({ 'sekisho.yaml': text, 't.jsonl': '' });
  const { status, stderr } = sekisho(['replay', 't.jsonl'], { cwd });
  expect(status).toBe(1);
  expect(stderr).toMatch(new RegExp(`sekisho.yaml${message.source}`));
  expect(stderr).not.toMatch(/\n\s+at /);
});

test('a misspelt argument name is an error with its line', () => {
  const config = loadConfig(fileWith(CLEAN.replace('to:', 'too:')));
  const tool = { server: 'mail', name: 'send_email', inputSchema: { properties: { to: {}, body: {} } } };
  expect(() => checkArgumentNames(config, tool)).toThrow(
    /sekisho.yaml:6: send_email has no argument "too". Did you mean "to"/,
  );
});

test('a contract is merged by field over the catalogue', () => {
  const files = { command: 'npx', args: ['-y', '@modelcontextprotocol/server-filesystem', '.'] };
  const { tools } = loadConfig({ servers: { files }, tools: { read_text_file: { reads: ['secret'] } } });
  expect(tools['files/read_text_file']).toMatchObject({ reads: ['secret'], effect: 'none', targets: { path: 'path' } });
  expect(tools.read_text_file).toBeUndefined();
});

test('the published JSON Schema is up to date (npm run schema)', () => {
  const published = JSON.parse(readFileSync(join(ROOT, 'sekisho.schema.json'), 'utf8'));
  expect(published).toEqual({
    title: 'sekisho.yaml',
    ...z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7' }),
  });
});

test('a relative XDG_STATE_HOME does not put the store in the working folder', () => {
  vi.stubEnv('XDG_STATE_HOME', 'relative');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(loadConfig({}).store).not.toContain('relative');
});
