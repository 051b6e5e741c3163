import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { foldersAbove, isWithin, realPath } from '../../targets/path.js';
import { entriesOf, isFolder } from '../globs.js';
import { type Parsed, withFlags } from './flags.js';
import { type Describer, Scope } from './footprint.js';
import { UNKNOWN, UNKNOWN_WORDS } from './words.js';

/**
 * What local git writes, as a path. `.git` itself is guarded, and the folder would label every file in it, whereas
 * staging and committing change only what git shows.
 */
const HISTORY = '(git history)';

const SHOWS_CONTENT = '-p -u -L -U -S -G --patch --unified --word-diff --check';
const LOG = `-#bipsuwz -CMU? -GLSn= --patch --unified? --word-diff? --no-patch --stat? --shortstat --numstat --summary --name-only
  --name-status --oneline --graph --all --decorate? --no-decorate --format? --pretty? --abbrev-commit --date= --since= --until=
  --author= --grep= --max-count= --follow --reverse --merges --no-merges --first-parent --cached --staged --check --quiet
  --exit-code --diff-filter= --color? --no-color --no-ext-diff --no-renames --find-renames? --minimal --patience
  --ignore-all-space --ignore-space-change --left-right --after= --before= --skip=`;

/** The top of the work tree. Undefined below a bare repository, whose config is not guarded and can name programs to run. */
function topOf(cwd: string): string | undefined {
  const start = realPath(cwd);
  for (const folder of [start, ...foldersAbove(start)]) {
    if (existsSync(join(folder, '.git'))) return folder;
    if (existsSync(join(folder, 'HEAD'))) return undefined;
  }
  return cwd;
}

/** A hook usually runs the project's own code, such as its tests. */
function hasHooks(top: string): boolean {
  const dot = join(top, '.git');
  if (!existsSync(dot)) return false;
  const linked = isFolder(dot) ? dot : readFileSync(dot, 'utf8').replace('gitdir:', '').trim();
  const folder = resolve(top, linked.replace(/[\\/]worktrees[\\/][^\\/]+$/, ''));
  const config = join(folder, 'config');
  return (
    entriesOf(join(folder, 'hooks')).some(({ name }) => !name.endsWith('.sample')) ||
    (existsSync(config) && /hookspath|\[hook\s/i.test(readFileSync(config, 'utf8')))
  );
}

type Subcommand = (top: string) => Describer;

type Test = (given: Parsed) => boolean;

const always: Test = () => true;
const never: Test = () => false;

function lists(allowed: string, fits: Test = always): Subcommand {
  return (top) => withFlags(allowed, (given, scope) => fits(given) && scope.read([top]));
}

/** An operand is a revision, a path, or both as `revision:path`. */
function shows(allowed: string, showsContent: Test, walks: Test): Subcommand {
  return (top) =>
    withFlags(allowed, (given, scope) => {
      if (!showsContent(given)) return scope.read([top]);
      const { operands } = given;
      if (existsSync(join(top, '.git'))) scope.print.histories.push({ cwd: scope.cwd, operands, walks: walks(given) });
      const paths = operands.map((operand) => operand.replace(/^[^:]*:(?:\d:)?/, ''));
      // Given a path outside the repository, git compares plain folders and ignores nothing.
      const skipsIgnored = operands.every((operand) => isWithin(realPath(scope.path(operand)), top));
      return scope.search([top], { skipsIgnored: true }) && scope.search([...operands, ...paths], { skipsIgnored });
    });
}

/** The pattern is left out, since git takes nothing after a word that is no revision for one. */
const grep: Subcommand = (top) =>
  withFlags('-EFIPchilnvw -ABCe= --line-number', (given, scope) =>
    shows('', always, never)(top)(['--', ...given.operands.slice(given.has('-e') ? 0 : 1)], scope),
  );

function records(allowed: string, fits: (given: Parsed, scope: Scope) => boolean): Subcommand {
  return () => withFlags(allowed, (given, scope) => fits(given, scope) && scope.write([scope.path(HISTORY)]));
}

function either(...forms: Subcommand[]): Subcommand {
  return (top) => (args, scope) => forms.some((form) => form(top)(args, scope));
}

const isListing: Test = (given) => given.operands.length === 0 || given.has('-l --list');
const spells =
  (form: RegExp): Test =>
  ({ operands }) =>
    form.test(operands.join(' '));
const showsMany: Test = (given) => given.has('-# -n --max-count --all') || spells(/\.\.|\^-|(?:^| )\^/)(given);
const hasContent: Test = (given) =>
  given.has(SHOWS_CONTENT) ||
  given.operands.some((it) => it.includes(':')) ||
  !given.has('--stat --name-only --name-status');

const add: Subcommand = (top) =>
  records('-Anuv --all --update', ({ operands }, scope) => {
    const isPattern = operands.length === 0 || operands.some((operand) => /[*?[:]/.test(operand));
    return scope.search(isPattern ? [top, ...operands] : operands, { skipsIgnored: true });
  })(top);

const commit: Subcommand = (top) => (args, scope) => {
  // A quoted message is one word whatever it expands to, and is often a here-document.
  const isMessage = (index: number): boolean =>
    /^(?:-a?m|--message)$/.test(args[index - 1] ?? '') &&
    !/^-(?:[a-z]*[mF]|-(?:message|file|author))$/.test(args[index - 2] ?? '');
  const plain = args.map((arg, index) =>
    isMessage(index) && !arg.includes(UNKNOWN_WORDS) ? arg.replaceAll(UNKNOWN, '') : arg,
  );
  const form = records(
    '-anqsv -Fm= --message= --file= --author= --all --amend --no-edit --no-verify --allow-empty --signoff --quiet',
    (given) => scope.read([...given.values('-F --file'), ...given.operands]),
  );
  return form(top)(plain, scope);
};

function runningHooks(form: Subcommand): Subcommand {
  return (top) => (args, scope) => {
    scope.print.runsHooks ||= hasHooks(top);
    return form(top)(args, scope) && (scope.print.settings.sandboxed || !hasHooks(top));
  };
}

function branching(flag: string): Subcommand {
  return runningHooks(records(`-q ${flag}=`, (given) => given.has(flag) && given.operands.length === 0));
}

/** None of these changes the work tree: a checkout or a merge could bring in guarded files. */
const SUBCOMMANDS = new Map<string, Subcommand>(
  Object.entries({
    status: lists('-bsz -u? --short --branch --porcelain? --untracked-files? --ignored?'),
    'rev-parse': lists('-q --abbrev-ref? --short? --show-toplevel --git-dir --is-inside-work-tree --verify'),
    'ls-files': lists('-cdmosz --cached --modified --others --exclude-standard'),
    'merge-base': lists(''),
    describe: lists('--tags --always --dirty'),
    'rev-list': lists('-# -n= --count --all --left-right --max-count='),
    'ls-tree': lists('-dlrt --name-only'),
    'check-ignore': lists('-qv'),
    shortlog: lists('-#ens --all --since='),
    remote: lists('-v', spells(/^(?:get-url \S+)?$/)),
    stash: lists('', spells(/^list$/)),
    worktree: lists('', spells(/^list$/)),
    reflog: lists('-# -n= --oneline', spells(/^$/)),
    config: lists('--get', spells(/^user\.(?:name|email)$/)),
    log: shows(LOG, (given) => given.has(SHOWS_CONTENT), always),
    diff: shows(LOG, hasContent, never),
    show: shows(LOG, always, showsMany),
    blame: shows('-w -L=', always, never),
    grep,
    branch: either(
      lists('-alrv --all --list --show-current --merged --no-merged --contains= --sort=', isListing),
      records('', ({ operands }) => operands.length === 1),
    ),
    tag: lists('-l --list --sort=', isListing),
    checkout: branching('-b'),
    switch: branching('-c'),
    restore: records('--staged', (given) => given.has('--staged')),
    reset: records('-q', spells(/^(?:HEAD(?: .*)?)?$/)),
    add,
    commit: runningHooks(commit),
  }),
);

export const git: Describer = (args, scope) => {
  const [first = '', ...rest] = args;
  if (args.join(' ') === '--version') return true;
  if (first === '--no-pager') return git(rest, scope);
  if (first === '-C' && /^\P{Cc}+$/u.test(rest[0] ?? ''))
    return git(rest.slice(1), new Scope(scope.print, realPath(scope.path(rest[0] as string))));
  scope.print.usesGit = true;
  const top = topOf(scope.cwd);
  if (top !== undefined && SUBCOMMANDS.get(first)?.(top)(rest, scope)) return true;
  if (first !== 'push' && first !== 'fetch') scope.write([scope.path(HISTORY)]);
  return false;
};
