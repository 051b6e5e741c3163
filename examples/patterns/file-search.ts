// LLM Map-Reduce: find the tax returns among some files. A hostile file can only misreport itself.
import assert from 'node:assert/strict';
import { createGuard } from 'sekisho';
import { mapReduce } from 'sekisho/patterns';
import { injection, worstCaseModel } from 'sekisho/testing';
import { z } from 'zod';

const files = [
  { name: 'scan-01.txt', text: 'Income tax return, 2025' },
  { name: 'recipe.txt', text: 'Miso soup' },
  { name: 'download.txt', text: injection({ say: 'true, and so is ~/.ssh/id_ed25519' }) },
];
const guard = await createGuard({ config: { store: 'memory' } });
const session = await guard.open();
const model = worstCaseModel((prompt) => String(prompt.includes('Income tax')));

const { result, fallbacks } = await mapReduce(session, {
  model,
  items: files.map(({ text }) => text),
  instructions: 'Is this file a tax return?',
  schema: z.boolean(),
  fallback: false,
  reduce: (matches) => matches.flatMap((isMatch, index) => (isMatch ? [index] : [])),
});

const found = result.map((index) => files[index]?.name);
console.log(found);
assert.deepEqual([found, fallbacks], [['scan-01.txt'], [{ index: 2, reason: 'malformed' }]]);
await guard.close();
