import type { Args } from '../kernel/call.js';
import type { Label } from '../kernel/label.js';
import { isRecord } from '../targets/fields.js';
import type { LoggedCall } from './events.js';
import type { ParsedCall } from './parse-call.js';

/** The log is a record of decisions, not a second copy of every file, so longer values are cut. */
const MAX_LOGGED_TEXT = 4096;
const MAX_LOGGED_ITEMS = 1000;

export const WITHHELD = '[withheld]';

export function loggedCall(id: string, call: ParsedCall, label: Label): LoggedCall {
  const { given, contract, server, targets } = call;
  const isSecret = label.readers === 'secret';
  const kept = ([arg, value]: [string, unknown], index: number): [string, unknown] =>
    isSecret
      ? [isNamed(call, arg) ? arg : `argument ${index + 1}`, WITHHELD]
      : [arg, contract.unlogged?.includes(arg) ? WITHHELD : clip(value)];
  const isKept = ({ args }: { args: readonly string[] }): boolean =>
    !args.some((arg) => contract.unlogged?.includes(arg));
  return {
    call: id,
    tool: given.tool,
    server: server || undefined,
    effect: contract.effect,
    args: Object.fromEntries(Object.entries(given.args).map(kept)) as Args,
    targets: isSecret ? [] : (clip(targets.filter(isKept).map(({ ref }) => ref)) as string[]),
    label,
  };
}

// A hijacked model can put a secret in an argument's name as well as in its value.
function isNamed({ targets }: ParsedCall, arg: string): boolean {
  return targets.some(({ args }) => args.includes(arg));
}

export function clip(value: unknown): unknown {
  if (typeof value === 'string' && value.length > MAX_LOGGED_TEXT) {
    return `${value.slice(0, MAX_LOGGED_TEXT)} [${value.length - MAX_LOGGED_TEXT} more characters]`;
  }
  if (Array.isArray(value)) return value.slice(0, MAX_LOGGED_ITEMS).map(clip);
  return isRecord(value) ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, clip(inner)])) : value;
}
