import { dirname } from 'node:path';
import { isCredentialPath } from '../../targets/special-paths.js';
import { type Parsed, withFlags } from './flags.js';
import type { Describer, Scope } from './footprint.js';
import { isKnown, UNKNOWN_WORDS } from './words.js';

/** Commands that only read, each with the flags that keep it so. None of those writes a file or starts a program. */

/** BSD tools take everything after the first file as a file, so a flag's value may be read too. */
function filesOf(given: Parsed, scope: Scope): string[] {
  return [...given.operands, ...given.values().filter((value) => isCredentialPath(scope.path(value)))];
}

const contents = (allowed: string): Describer =>
  withFlags(allowed, (given, scope) => scope.read(filesOf(given, scope)));

/** Shows names and sizes but no content, so of a key file or the config it reads only the folder. */
export function readNames(words: readonly string[], scope: Scope): boolean {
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
  --extended-regexp --word-regexp --max-count= --context= --line-buffered --null --quiet --after-context= --before-context=
  --no-filename --with-filename --files-without-match --no-messages`;

const RG = `-.0FHINPSUabchilnopqsuvwx -ABCMTdefgjmrt= --regexp= --file= --glob= --iglob= --type= --type-not= --files --hidden
  --no-ignore --no-ignore-vcs --color= --line-number --no-line-number --ignore-case --smart-case --files-with-matches
  --files-without-match --count --count-matches --only-matching --invert-match --fixed-strings --word-regexp --max-count=
  --context= --after-context= --before-context= --max-depth= --max-columns= --heading --no-heading --with-filename
  --no-filename --no-messages --multiline --pcre2 --json --sort= --stats --column --vimgrep --trim --no-config --replace= --type-list`;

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

const diff = withFlags('-NBabiqruwy -U= --brief --recursive --unified? --color?', ({ operands }, scope) =>
  scope.search(operands, { followsLinks: true }),
);

// A second operand is the file that uniq writes.
const uniq = withFlags('-cdiu', ({ operands }, scope) => operands.length < 2 && scope.read(operands));

// Other tests, such as -v and -eq, evaluate their argument as arithmetic, which can run commands.
const test: Describer = (args, scope) => {
  const words = args.filter((arg, index) => (index < args.length - 1 || arg !== ']') && (index > 0 || arg !== '!'));
  const [first = '', second = ''] = words;
  if (words.some((word) => word.includes(UNKNOWN_WORDS) || scope.print.patterns.has(word))) return false;
  if (words.length === 3) return second === '=' || second === '!=';
  return (
    words.length === 2 &&
    (/^-[nz]$/.test(first) || (/^-[Ldefrswx]$/.test(first) && isKnown(second) && readNames([second], scope)))
  );
};

const version: Describer = (args) => args.length === 1 && args[0] === '--version';
const shortVersion: Describer = (args, scope) => version(args, scope) || (args.length === 1 && args[0] === '-v');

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
  md5sum: contents(''),
  shasum: contents('-a='),
  column: contents('-t -s='),
  paste: contents('-s -d='),
  file: contents('-bi --mime --mime-type'),
  wc: withAnyArguments(
    withFlags('-Lclmw', ({ operands }, scope) => operands.length === 0 || readNames(operands, scope)),
  ),
  ls: withAnyArguments(names('-1AFGLRSacdhilnprstu --all --color? --group-directories-first'), 'names'),
  tree: names('-Cadf -ILP= --dirsfirst --gitignore'),
  du: names('-achkms -d= --max-depth='),
  stat: names('-Lf -c= --format='),
  df: names('-Thik'),
  realpath: names(''),
  readlink: names('-f'),
  date: withFlags('-u -I?', ({ operands }) => operands.every((format) => format.startsWith('+'))),
  grep: withAnyArguments(grep),
  egrep: grep,
  echo,
  rg,
  diff,
  uniq,
  printenv,
  node: shortVersion,
  npm: shortVersion,
  python: version,
  python3: version,
  test,
  '[': test,
  exit: (args) => /^\d*$/.test(args.join(' ')),
  set: (args) => /^-[eu]*(?:o pipefail)?$/.test(args.join(' ')),
  ...Object.fromEntries(
    'true false : pwd whoami id nproc uname which type sleep seq tr basename dirname'
      .split(' ')
      .map((name) => [name, nothing]),
  ),
};
