import type { z } from 'zod';
import { suggestion } from './sections/parts.js';
import type { KeyPath } from './source.js';

const TYPES = new Map([
  ['array', 'a list, such as [a, b]'],
  ['object', 'a map of keys, such as { key: value }'],
  ['record', 'a map of keys, such as { key: value }'],
  ['string', 'text'],
  ['boolean', 'true or false'],
  ['int', 'a whole number'],
  ['number', 'a number'],
]);

const UNITS = new Map([
  ['string', ' characters long'],
  ['array', ' items long'],
]);

/** Words zod's issues so that each says what to write instead. Pass it as `error` when parsing. */
export const plainWords: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === 'invalid_type')
    return `${issue.input === undefined ? 'is missing. It must' : 'must'} be ${TYPES.get(issue.expected) ?? issue.expected}`;
  if (issue.code === 'too_big') return `must be at most ${issue.maximum}${UNITS.get(issue.origin) ?? ''}`;
  if (issue.code === 'too_small' && UNITS.has(issue.origin) && issue.minimum === 1) return 'cannot be empty';
  if (issue.code === 'too_small' && issue.inclusive) return `must be at least ${issue.minimum}`;
  if (issue.code === 'invalid_key') return issue.issues[0]?.message;
  if (issue.code === 'unrecognized_keys') return `unknown key "${issue.keys[0]}". Remove it or correct its spelling`;
  if (issue.code !== 'invalid_value') return undefined;
  const shown =
    typeof issue.input === 'object' && issue.input ? 'a list or a map' : (JSON.stringify(issue.input) ?? 'missing');
  return `cannot be ${shown}. ${suggestion(typeof issue.input === 'string' ? issue.input : shown, issue.values.map(String))}`;
};

/** One line for each issue: where it is, the key, and the fix. */
export function describeIssues(issues: readonly z.core.$ZodIssue[], where: (path: KeyPath) => string): string {
  return issues
    .slice(0, 20)
    .map((issue) => {
      const isKey = issue.code === 'unrecognized_keys';
      const subject = issue.path.length > 0 ? `${issue.path.join('.')}${isKey ? ': ' : ' '}` : isKey ? '' : 'it ';
      const place = where(isKey ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path);
      return `${place}: ${subject}${issue.message.replace(/(?<![.?])$/, '.')}`;
    })
    .join('\n');
}
