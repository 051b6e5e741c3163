import { FILTERS } from './filters.js';
import { find } from './find.js';
import type { Scope } from './footprint.js';
import { git } from './git.js';
import { NETWORK } from './network.js';
import { READERS } from './readers.js';
import { noteUnknown } from './unknown.js';
import { isFixed, UNKNOWN_WORDS } from './words.js';
import { WRITERS } from './writers.js';

const PROGRAMS = new Map(Object.entries({ ...READERS, ...FILTERS, ...WRITERS, ...NETWORK, find, git }));

/** Any other variable could change which program runs, or make it load code. */
const PLAIN_SETTING = /^(?:(?:LC_ALL|LANG|TZ|CI|NO_COLOR|FORCE_COLOR)=[\w.-]*|(?:GIT_)?PAGER=(?:cat)?)$/;

/** Programs that run the rest of their arguments. Each gives that command, or nothing if it has a flag that is not listed. */
const WRAPPERS = new Map<string, (args: readonly string[]) => readonly string[] | undefined>([
  ['env', (args) => (args.every((arg) => PLAIN_SETTING.test(arg)) ? ['printenv'] : after(args, PLAIN_SETTING))],
  ['command', (args) => (args[0] === '-v' ? ['which'] : args)],
  ['nice', (args) => args],
  ['timeout', (args) => (/^[\d.]+[smh]?$/.test(args[0] ?? '') ? args.slice(1) : undefined)],
  ['xargs', (args) => [...after(args, /^-(?:[0r]|n\d+)$/), UNKNOWN_WORDS]],
]);

const MAX_WRAPPERS = 8;

function after(args: readonly string[], skipped: RegExp): readonly string[] {
  const start = args.findIndex((arg) => !skipped.test(arg));
  return start < 0 ? [] : args.slice(start);
}

/** Notes what one simple command does. `script` follows the text given to a shell. */
export function describeCommand(
  words: readonly string[],
  scope: Scope,
  script: (text: string) => void,
  depth = 0,
): void {
  const [path = '', ...args] = words;
  const name = path.replace(/^(?:\/usr)?\/bin\//, '');
  const [flag = '', text = UNKNOWN_WORDS] = args;
  const inner = depth < MAX_WRAPPERS ? WRAPPERS.get(name)?.(args) : undefined;
  if (inner) describeCommand(inner, scope, script, depth + 1);
  else if (/^(?:ba|z)?sh$/.test(name) && /^-[el]*c$/.test(flag) && args.length === 2 && isFixed(text, scope))
    script(text);
  else if (!PROGRAMS.get(name)?.(args, scope)) noteUnknown(words, scope);
}
