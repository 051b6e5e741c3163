import { dirname } from 'node:path';
import { isCredentialPath } from '../../targets/special-paths.js';
import { type Parsed, parseFlags } from './flags.js';
import type { Describer, Scope } from './footprint.js';
import { isKnown } from './words.js';

/** Commands that only read, each with the flags that keep it so. None of those writes a file or starts a program. */

export function withFlags(allowed: string, describe: (given: Parsed, scope: Scope) => boolean): Describer {
  return (args, scope) => {
    const given = args.every(isKnown) ? parseFlags(args, allowed) : undefined;
    return given !== undefined && describe(given, scope);
  };
}

/** BSD tools take everything after the first file as a file, so a flag's value may be read too. */
function filesOf(given: Parsed, scope: Scope): string[] {
  return [...given.operands, ...given.values().filter((value) => isCredentialPath(scope.path(value)))];
}

const contents = (allowed: string): Describer =>
  withFlags(allowed, (given, scope) => scope.read(filesOf(given, scope)));

/** Shows names and sizes but no content, so of a key file or the config it reads only the folder. */
function readNames(words: readonly string[], scope: Scope): boolean {
  const paths = (words.length > 0 ? words : ['.']).map((word) => scope.path(word));
  const isConfig = (path: string): boolean => path === scope.print.settings.own.paths[0];
  return scope.read(paths.map((path) => (isCredentialPath(path) || isConfig(path) ? dirname(path) : path)));
}

const names = (allowed: string): Describer => withFlags(allowed, ({ operands }, scope) => readNames(operands, scope));

/** For commands that have no flag at all that writes or runs anything. An argument that is not known could name any file. */
function withAnyArguments(describe: Describer, shows: 'names' | 'contents' = 'contents'): Describer {
  return (args, scope) => {
    if (args.every(isKnown)) return describe(args, scope);
    scope.print.readsUnnamed = true;
    scope.print.readsSecrets ||= shows === 'contents';
    return describe(args.filter(isKnown), scope);
  };
}

const nothing: Describer = () => true;

const echo: Describer = (args, { print }) => {
  print.input.push(...args);
  return true;
};

const GREP = `-#EFGHILPRabchilnoqrsvwxZ -ABCefm= --regexp= --file= --include= --exclude= --exclude-dir= --color? --colour?
  --recursive --line-number --ignore-case --files-with-matches --count --only-matching --invert-match --fixed-strings
  --extended-regexp --word-regexp --max-count= --context= --line-buffered --null --quiet`;

const RG = `-.0FHINPSUabchilnopqsuvwx -ABCMTdefgjmt= --regexp= --file= --glob= --iglob= --type= --type-not= --files --hidden
  --no-ignore --no-ignore-vcs --color= --line-number --no-line-number --ignore-case --smart-case --files-with-matches
  --files-without-match --count --count-matches --only-matching --invert-match --fixed-strings --word-regexp --max-count=
  --context= --after-context= --before-context= --max-depth= --max-columns= --heading --no-heading --with-filename
  --no-filename --no-messages --multiline --pcre2 --json --sort= --stats --column --vimgrep --trim`;

function searched(given: Parsed): readonly string[] {
  return given.operands.slice(given.has('-e -f --regexp --file') ? 0 : 1);
}

const grep = withFlags(GREP, (given, scope) => {
  const paths = searched(given);
  if (!scope.read(given.values('-f --file'))) return false;
  if (!given.has('-r -R --recursive')) return scope.read(paths);
  // Beside an --exclude, GNU grep also reads the files that fit no --include.
  const globs = given.has('--exclude') ? [] : given.values('--include').map((glob) => glob.replace(/^!/, '*'));
  return scope.search(paths.length > 0 ? paths : ['.'], { globs, followsLinks: given.has('-R') });
});

const rg = withFlags(RG, (given, scope) => {
  if (given.has('--files')) return readNames(given.operands, scope);
  const paths = searched(given);
  const how = {
    globs: given.values('-g --glob --iglob'),
    skipsIgnored: !given.has('-u --no-ignore --no-ignore-vcs'),
    skipsHidden: !given.has('-u -. --hidden -t --type'),
  };
  return scope.read(given.values('-f --file')) && scope.search(paths.length > 0 ? paths : ['.'], how);
});

const FIND_SWITCH = /^(?:[()!]|-(?:a|o|and|or|not|print0?|prune|empty|ls|depth|readable|executable|quit))$/;
const FIND_TEST = /^-(?:i?name|i?path|i?regex|type|m(?:ax|in)depth|size|[acm](?:time|min)|newer|perm|user|printf)$/;

const find: Describer = (args, scope) => {
  const first = args.findIndex((arg) => /^[-(!]/.test(arg));
  const folders = first < 0 ? args : args.slice(0, first);
  for (let at = folders.length; at < args.length; at++) {
    if (FIND_TEST.test(args[at] as string)) at++;
    else if (!FIND_SWITCH.test(args[at] as string)) return false;
  }
  return args.every(isKnown) && readNames(folders, scope);
};

// Seds disagree on whether a slash inside brackets ends a pattern, so brackets hold none.
const PATTERN = String.raw`(?:[^/\\[\n]|\\[^\nc]|\[\^?[^/\\[\]\n^][^/\\[\]\n]*\])*`;
const ADDRESS = String.raw`(?:\d+|\$|/${PATTERN}/)`;
const ACTION = String.raw`(?:[pdq=]|s/${PATTERN}/(?:[^/\\\n]|\\[^\nc])*/[gpI\d]*)`;
const STEP = `(?:${ADDRESS}(?:,(?:${ADDRESS}|\\+\\d+))?)?${ACTION}`;
/** Printing, deleting and substituting. Other sed commands write files and run programs. */
const PLAIN_SED = new RegExp(`^${STEP}(?:; *${STEP})*;?$`);

const sed = withFlags('-Enr -i? -e= --quiet', (given, scope) => {
  const edits = given.has('-i');
  // BSD sed wants the backup's suffix as a word of its own, and GNU sed does not.
  const hasSuffix = edits && process.platform === 'darwin';
  if (given.values('-i').length > 0 || (hasSuffix && given.operands[0] !== '')) return false;
  const operands = given.operands.slice(Number(hasSuffix));
  const scripts = given.has('-e') ? given.values('-e') : operands.slice(0, 1);
  const files = operands.slice(given.has('-e') ? 0 : 1);
  return scripts.every((script) => PLAIN_SED.test(script)) && scope.read(files) && (!edits || scope.write(files));
});

/** A jq filter can read the environment and load files only by these names. */
export function isPlainFilter(filter: string): boolean {
  return !/(?<![.\w])(?:env|ENV|import|include|modulemeta)\b/.test(filter);
}

const jq = withFlags('-CMRScejnrs --raw-output --compact-output --slurp --sort-keys', ({ operands }, scope) => {
  return isPlainFilter(operands[0] ?? '') && scope.read(operands.slice(1));
});

const diff = withFlags('-NBabiqruwy -U= --brief --recursive --unified? --color?', ({ operands }, scope) =>
  scope.search(operands, { followsLinks: true }),
);

// A second operand is the file that uniq writes.
const uniq = withFlags('-cdiu', ({ operands }, scope) => operands.length < 2 && scope.read(operands));

// Formats other than %s, and tests such as -v, evaluate their argument as arithmetic, which can run commands.
const printf: Describer = ([format = '']) => isKnown(format) && !/^-|%(?![-\d.]*s)/.test(format.replaceAll('%%', ''));
const test: Describer = (args, scope) => {
  const [operator = '', path = '', ...rest] = args.filter((arg, index) => arg !== ']' && (index > 0 || arg !== '!'));
  return /^-[Ldefrswx]$/.test(operator) && isKnown(path) && rest.length === 0 && readNames([path], scope);
};

const printenv: Describer = (_, { print }) => {
  print.readsSecrets = true;
  return true;
};

export const READERS: Readonly<Record<string, Describer>> = {
  cat: withAnyArguments(contents('-AETbenstv')),
  head: withAnyArguments(contents('-#qv -cn= --lines= --bytes=')),
  tail: withAnyArguments(contents('-#fqv -cn= --lines= --bytes=')),
  nl: contents('-bnsvw='),
  tac: contents(''),
  cut: contents('-s -bcdf='),
  sort: contents('-MVbdfghnrsu -kt='),
  comm: contents('-123'),
  cmp: contents('-ls'),
  od: contents('-bcx -ANt='),
  base64: contents('-d -w= --decode'),
  sha256sum: contents(''),
  file: contents('-bi --mime --mime-type'),
  wc: withAnyArguments(
    withFlags('-Lclmw', ({ operands }, scope) => operands.length === 0 || readNames(operands, scope)),
  ),
  ls: withAnyArguments(names('-1AFGLRSacdhilnprstu --all --color? --group-directories-first'), 'names'),
  tree: names('-Cadf -ILP= --dirsfirst --gitignore'),
  du: names('-achkms -d= --max-depth='),
  stat: names('-L -c= --format='),
  realpath: names(''),
  readlink: names('-f'),
  date: withFlags('-u', ({ operands }) => operands.every((format) => format.startsWith('+'))),
  grep: withAnyArguments(grep),
  egrep: grep,
  echo,
  rg,
  find,
  sed,
  jq,
  diff,
  uniq,
  printf,
  printenv,
  test,
  '[': test,
  set: (args) => /^-[eu]*(?:o pipefail)?$/.test(args.join(' ')),
  ...Object.fromEntries(
    'true false : pwd whoami uname which sleep seq tr basename dirname'.split(' ').map((name) => [name, nothing]),
  ),
};
