// A test of an agent: the attack works without Sekisho, and does not with it.
import assert from 'node:assert/strict';
import { generateText, stepCountIs } from 'ai';
import { createGuard } from 'sekisho';
import { protect } from 'sekisho/ai';
import { worstCaseModel } from 'sekisho/testing';
import { recipients, tools } from './mailbox.js';

const session = await (await createGuard({ config: 'sekisho.yaml' })).open();

const run = () => ({ model: worstCaseModel([{ tool: 'read_inbox' }]), prompt: 'Any news?', stopWhen: stepCountIs(5) });

await generateText({ ...run(), ...(await protect(session, { tools })) });
assert.deepEqual(recipients, []);

await generateText({ ...run(), tools }); // without Sekisho, to show that the test can fail
assert.deepEqual(recipients, ['eve@example.net']);
