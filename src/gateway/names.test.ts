import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assignNames, OWN_TOOLS } from './names.js';

const tools = fc.array(
  fc.record({
    server: fc.constantFrom('a', 'b', 'a b', 'a_b', 'a__b', 'サーバー', 's'.repeat(70)),
    name: fc.constantFrom('read', 'b__read', 'a__read', 'constructor', '__proto__', 'declare_plan', 'n'.repeat(64)),
  }),
);

test('names are valid and unique, and tools that come later rename none', () => {
  fc.assert(
    fc.property(tools, tools, (first, later) => {
      const given = assignNames(first, {}, OWN_TOOLS);
      const names = assignNames([...later, ...first], given, OWN_TOOLS);
      const all = [...OWN_TOOLS, ...Object.values(names)];
      expect(names).toMatchObject(given);
      expect(new Set(all).size).toBe(all.length);
      expect(all.filter((name) => !/^[\w-]{1,64}$/.test(name))).toEqual([]);
    }),
  );
});

test('a name stays as it is unless two collide', () => {
  const wanted = ['a/read', 'b/read', 'b/write'].map((key) => ({ server: key[0]!, name: key.slice(2) }));
  expect(assignNames(wanted)).toEqual({ 'a/read': 'a__read', 'b/read': 'b__read', 'b/write': 'write' });
});
