import { jsonSchema } from 'ai';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { stringsIn } from '../targets/fields.js';
import { closedType } from './closed.js';

test.each<[string, any]>([
  ['a string', z.string().max(3)],
  ['a pattern', z.string().regex(/^\w+$/)],
  ['a number with one bound', z.number().min(0)],
  ['an integer with none', z.int()],
  ['a list with no bound', z.array(z.boolean())],
  ['a list of anything', jsonSchema({ type: 'array', maxItems: 2 })],
  ['a map', z.record(z.string(), z.boolean())],
  ['anything', z.unknown()],
  ['a union with a string', z.union([z.boolean(), z.string()])],
  ['a list of types with a string', jsonSchema({ type: ['boolean', 'string'] })],
])('%s is open', async (_, schema) => {
  await expect(closedType(schema, 'schema')).rejects.toMatchObject({ code: 'open-type' });
});

test('the error names the field', async () => {
  const schema = z.object({ ok: z.boolean(), tags: z.array(z.object({ note: z.string() })).max(2) });
  await expect(closedType(schema, 'schema')).rejects.toThrow('schema.tags[].note is not a closed type');
});

test('defaults, refinements and steps of the original schema still apply', async () => {
  const schema = z.object({ n: z.number().min(0).max(9).multipleOf(3), on: z.boolean().default(true) });
  const { parse } = await closedType(
    schema.refine(({ n }) => n !== 6),
    'schema',
  );
  expect(await Promise.all([3, 4, 6, 12].map((n) => parse({ n })))).toEqual([
    { value: { n: 3, on: true } },
    ...Array(3).fill(undefined),
  ]);
});

test('no text gets through, whatever else the schema would let in', async () => {
  const loose = jsonSchema({
    type: 'object',
    properties: { a: { enum: ['x'] }, b: { type: 'array', maxItems: 2, items: { type: ['boolean', 'null'] } } },
    patternProperties: { '.*': {} },
  });
  const { parse } = await closedType(loose, 'schema');
  const key = fc.constantFrom('a', 'b', 'c', '__proto__', 'constructor', 'toString');
  const value = fc.oneof(fc.constantFrom<unknown>('x', 'x!', [true], ['x!'], { 'x!': 1 }), fc.jsonValue());
  let passed = 0;
  const law = fc.asyncProperty(fc.array(fc.tuple(key, value), { maxLength: 2 }), async (entries) => {
    const parsed = await parse(Object.fromEntries(entries));
    if (parsed && entries.length > 0) passed++;
    expect([...stringsIn(parsed?.value)].filter((text) => !['a', 'b', 'x'].includes(text))).toEqual([]);
  });
  await fc.assert(law, { numRuns: 1000, seed: 1 });
  expect(passed).toBeGreaterThan(0);
});
