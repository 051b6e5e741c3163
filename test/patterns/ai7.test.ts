import { expect, test, vi } from 'vitest';
import { scriptedModel } from '../../src/testing/index.js';
import { PATTERNS } from './each-pattern.js';
import { ANN, mail, world } from './world.js';

vi.mock('ai', () => import('ai7'));

const CHOICE = { json: { choice: { action: 'read_inbox', args: {} } } };
const READ = { tool: 'read_inbox' };
const PLAN = { json: { steps: [{ tool: 'send_email', args: { to: ANN } }], reads: ['read_inbox'] } };
const EXTRACT = { tool: 'read_reference', args: { data: '{{ref1}}', instructions: 'Summarise' } };

test.each<[string, any[], object]>([
  ['Action-Selector', [CHOICE], { outcome: { status: 'done' } }],
  ['Context-Minimization', [CHOICE, 'Hi'], { text: 'Hi' }],
  [
    'Plan-Then-Execute',
    [PLAN, READ, { tool: 'nope' }, { tool: 'send_email', args: { body: 'Hi' } }, 'Sent'],
    { finished: true },
  ],
  ['Dual LLM', [READ, EXTRACT, 'Hi', '{{ref2}}'], { text: 'Hi' }],
  ['Map-Reduce', ['billing', 'outage', 'billing!'], { result: ['billing', 'outage', 'other'] }],
])('%s runs on AI SDK 7', async (name, script, expected) => {
  expect((await import('ai')).generateText).toBe((await import('ai7')).generateText);
  expect(await PATTERNS[name]!(await world({ inbox: [mail('Hello')] }), scriptedModel(script), {})).toMatchObject(
    expected,
  );
});
