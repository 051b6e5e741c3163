import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CLEAN, chosenBy, isPrivate, isUntrusted, join } from './label.js';

const names = fc.subarray(['a', 'b', 'c', 'd']);
const label = fc.record(
  { sources: names, steered: names, readers: fc.oneof(fc.constantFrom('public', 'secret'), names) },
  { noNullPrototype: true },
);
const law = (check) => fc.assert(fc.property(label, label, label, check), { numRuns: 500 });

test('join is associative', () => law((a, b, c) => void expect(join(join(a, b), c)).toEqual(join(a, join(b, c)))));

test('join is commutative', () => law((a, b) => void expect(join(a, b)).toEqual(join(b, a))));

test('the clean label is the identity of join', () => law((a) => void expect(join(CLEAN, a)).toEqual(a)));

test('joining what is already there gives the same object', () =>
  law((a, b) => {
    const both = join(a, b);
    expect(join(both, a)).toBe(both);
    expect(join(both, b)).toBe(both);
  }));

test('a join never drops a source or gains a reader', () =>
  law((a, b) => {
    const both = join(a, b);
    const canRead = ({ readers }, name) => readers === 'public' || (readers !== 'secret' && readers.includes(name));
    expect(both.sources).toEqual(expect.arrayContaining(a.sources));
    expect(both.steered).toEqual(expect.arrayContaining(a.steered));
    for (const name of 'abcd') expect(canRead(both, name)).toBe(canRead(a, name) && canRead(b, name));
    expect(both.readers === 'secret').toBe(a.readers === 'secret' || b.readers === 'secret');
  }));

test('being chosen keeps both coarse properties and distributes over join', () =>
  law((a, b) => {
    expect([isUntrusted(chosenBy(a)), isPrivate(chosenBy(a))]).toEqual([isUntrusted(a), isPrivate(a)]);
    expect(chosenBy(join(a, b))).toEqual(join(chosenBy(a), chosenBy(b)));
  }));
