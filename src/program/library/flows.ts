import { DATE_CHANGERS } from './dates.js';
import { LIST_CHANGERS } from './lists.js';
import { words } from './method.js';
import { TABLE_CHANGERS } from './tables.js';

/**
 * What the check needs to know about the built-in functions and methods, by name. If a run changes a box or calls a
 * function that these tables did not lead the check to expect, it stops.
 */

function each<T>(names: string, value: T): [string, T][] {
  return words(names).map((name) => [name, value]);
}

/** The methods that may change the value that they are called on. */
export const CHANGING: ReadonlySet<string> = new Set([
  ...[LIST_CHANGERS, DATE_CHANGERS, TABLE_CHANGERS].flatMap((methods) => [...methods.keys()]),
  ...words('exec test'),
]);

/** Which box a call gives: a new one, an item of the value, the value itself, or any in reach. The rest give none. */
export const RESULTS: ReadonlyMap<string, 'new' | 'item' | 'self' | 'any'> = new Map([
  ...each(
    `map filter flat flatMap slice splice concat toSorted toReversed toSpliced with keys values entries split match matchAll
    exec replace replaceAll Array Array.from Array.of Object.keys Object.values Object.entries Object.fromEntries
    Object.groupBy Promise.all structuredClone RegExp Error TypeError RangeError SyntaxError`,
    'new' as const,
  ),
  ...each('at find findLast pop shift get', 'item' as const),
  ...each('sort reverse fill set add', 'self' as const),
  ...each('reduce reduceRight Object.assign Object.freeze Promise.resolve JSON.parse', 'any' as const),
]);

/** Which argument is a callback. */
export const CALLBACK_AT: ReadonlyMap<string, number> = new Map([
  ...each(
    'map filter forEach flatMap reduce reduceRight find findLast findIndex findLastIndex some every sort toSorted',
    0,
  ),
  ...each('replace replaceAll Array.from Object.groupBy', 1),
]);

/** These run their callbacks inside the host's own loop, which cannot wait for a tool. */
export const CANNOT_WAIT: ReadonlySet<string> = new Set(words('sort toSorted replace replaceAll'));
