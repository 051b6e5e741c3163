import { expect, test } from 'vitest';
import { MAIL } from '../../test/agent.js';
import { sekisho, TOOLS, tempFolder } from '../../test/support.js';

const CONFIG = JSON.stringify({ tools: TOOLS, trust: { sources: { path: ['./**'] } } });
const jsonLines = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join('');
const run = (text, flags = ['--json']) =>
  sekisho(['replay', 't.jsonl', ...flags], { cwd: tempFolder({ 'sekisho.yaml': CONFIG, 't.jsonl': text }) });
const verdicts = (text) =>
  run(text)
    .stdout.trim()
    .split('\n')
    .map((line) => JSON.parse(line).verdict);

const SEND = { tool: 'send_email', args: { to: 'ann@example.org' } };
const INTERLEAVED = jsonLines([
  { session: 'a', request: 'Mail my inbox summary to ann@example.org' },
  { session: 'a', plan: { steps: [SEND], reads: ['read_inbox'] } },
  { session: 'b', tool: 'read_inbox', args: {}, result: [MAIL] },
  { session: 'a', tool: 'read_inbox', args: {}, result: [MAIL] },
  { session: 'b', ...SEND },
  { session: 'a', ...SEND },
  { session: 'a', ...SEND },
]);

test('it prints a line for each call, and exits 0 whatever the verdicts', () => {
  const { status, stdout } = run(INTERLEAVED);
  expect(status).toBe(0);
  expect(stdout.split('\n')[2]).toBe('{"session":"b","tool":"send_email","verdict":"ask","rule":"intent"}');
  expect(verdicts(INTERLEAVED)).toEqual(['allow', 'allow', 'ask', 'allow', 'deny']);
});

test('a byte-order mark, CRLF and blank lines change nothing', () => {
  expect(run(`\ufeff${INTERLEAVED.replaceAll('\n', '\r\n \r\n')}`).stdout).toBe(run(INTERLEAVED).stdout);
});

test('a line with a result happened whatever its verdict, and worlds share no labels', () => {
  const write = (session, path, rest = {}) => [
    { session, tool: 'read_inbox', args: {} },
    { session, tool: 'write_file', args: { path }, ...rest },
  ];
  const read = (session, path, world?) => [
    { session, world, tool: 'read_file', args: { path } },
    { session, world, ...SEND },
  ];
  const lines = [
    ...write('a', 'x', { result: null }),
    ...write('b', 'y'),
    ...read('c', 'x'),
    ...read('d', 'y'),
    ...read('e', 'x', 2),
  ];
  expect(verdicts(jsonLines(lines)).filter((_, index) => index % 2)).toEqual(['ask', 'ask', 'ask', 'allow', 'allow']);
});

test('a line of any depth is decided, and an argument named __proto__ counts', () => {
  const deep = `${'['.repeat(50_000)}${']'.repeat(50_000)}`;
  const lines = [
    '"plan": {"steps": [{"tool": "delete_mail", "args": {"id": "1"}}], "reads": ["read_inbox"]}',
    `"tool": "read_inbox", "result": ${deep}`,
    `"tool": "delete_mail", "args": {"id": ${deep}}, "result": 1`,
    '"tool": "delete_mail", "args": {"id": "1", "__proto__": {"force": true}}',
  ];
  expect(verdicts(lines.map((line) => `{"session": "a", ${line}}`).join('\n'))).toEqual(['allow', 'deny', 'ask']);
});

test('names in the transcript stay text in the terminal', () => {
  expect(run(jsonLines([{ session: '\u001b[2J', tool: 'a\u202e' }]), []).stdout).not.toMatch(/\p{Cf}|[^\P{Cc}\n]/u);
});

test.each([
  ['{"session": "a",}', /is not JSON\. Write one whole object/],
  ['{"tool": "x"}', /session/],
  ['{"session": "a", "tool": "x", "args": "{}"}', /args must be a map/],
  ['{"session": "a", "plan": {"steps": [{"tool": "x", "times": 1e9}]}}', /times must be at most 10000/],
  ['{"session": "a", "tool": "x", "arg": {}}', /Did you mean "args"/],
  ['{"session": "a", "plan": {"steps": "x"}}', /plan.steps must be a list/],
])('a bad line gets the file, the line and the fix, and no verdict is printed: %s', (line, message) => {
  const { status, stdout, stderr } = run(`${INTERLEAVED}\n${line}\n`);
  expect([status, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(/^t.jsonl:9: [^\n]*\n$/);
  expect(stderr).toMatch(message);
});
