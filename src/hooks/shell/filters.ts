import { withFlags } from './flags.js';
import type { Describer, Scope } from './footprint.js';
import { isFixed } from './words.js';

/** Commands that take a script in a language of their own. Only scripts that select and print are understood. */

// Programs disagree on whether a delimiter inside brackets ends a pattern, so brackets hold none.
const pattern = (end: string): string =>
  String.raw`(?:[^${end}\\[\n]|\\[^\nc]|\[\^?[^${end}\\[\]\n^][^${end}\\[\]\n]*\])*`;
const substitution = (end: string): string =>
  String.raw`s[${end}]${pattern(end)}[${end}](?:[^${end}\\\n]|\\[^\nc])*[${end}][gpI\d]*`;
const several = (step: string): string => `${step}(?:; *${step})*;?`;

const REGEX = `/${pattern('/')}/`;
const ADDRESS = String.raw`(?:\d+|\$|${REGEX})`;
const RANGE = String.raw`(?:${ADDRESS}(?:,(?:${ADDRESS}|\+\d+))?!?)?`;
const ACTION = `(?:[pdq=]|${[...'/|#'].map(substitution).join('|')})`;

/** Printing, deleting and substituting. Other sed commands write files and run programs. */
const PLAIN_SED = new RegExp(`^${several(`${RANGE}(?:${ACTION}|\\{${several(ACTION)}\\})`)}$`);

const sed = withFlags('-Enr -i? -e= --quiet', (given, scope) => {
  const edits = given.has('-i');
  // BSD sed wants the backup's suffix as a word of its own, and GNU sed does not.
  const hasSuffix = edits && process.platform === 'darwin';
  if (given.values('-i').length > 0 || (hasSuffix && given.operands[0] !== '')) return false;
  const operands = given.operands.slice(Number(hasSuffix));
  const scripts = given.has('-e') ? given.values('-e') : operands.slice(0, 1);
  const files = operands.slice(given.has('-e') ? 0 : 1);
  const arePlain = scripts.every((script) => isFixed(script, scope) && PLAIN_SED.test(script));
  return arePlain && scope.read(files) && (!edits || scope.write(files));
});

const TERM = String.raw`(?:F?NR|NF|[\d$, ]|"(?:[^"\\\n]|\\[nt])*")`;

/** One condition and one `print`, of fields, counters and text. With no other name, nothing can be called or opened. */
const PLAIN_AWK = new RegExp(
  String.raw`^(?:!?${REGEX}(?:, *${REGEX})? *|(?:${TERM}|[<>=!&|])*)(?:\{ *print${TERM}*(?:; *)?\})?$`,
);

const awk = withFlags('-F=', (given, scope) => {
  const [script = '', ...files] = given.operands;
  // To gawk, some names under /inet are sockets.
  const arePlain = files.every((file) => !file.startsWith('/inet')) && given.values().every((it) => it.length < 4);
  return isFixed(script, scope) && PLAIN_AWK.test(script) && arePlain && scope.read(files);
});

/** A jq filter can read the environment and load files only by these names. */
export function isPlainFilter(filter: string, scope: Scope): boolean {
  return isFixed(filter, scope) && !/(?<![.\w])(?:env|ENV|import|include|modulemeta)\b/.test(filter);
}

const jq = withFlags('-CMRScejnrs --raw-output --compact-output --slurp --sort-keys', ({ operands }, scope) => {
  return isPlainFilter(operands[0] ?? '', scope) && scope.read(operands.slice(1));
});

// Formats other than %s evaluate their argument as arithmetic in zsh, which can run commands.
const printf: Describer = ([format = '', ...rest], scope) => {
  scope.print.input.push(format, ...rest);
  return isFixed(format, scope) && !/^-|%(?![-\d.]*s)/.test(format.replaceAll('%%', ''));
};

export const FILTERS: Readonly<Record<string, Describer>> = { sed, awk, jq, printf };
