import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { foldersAbove, realPath } from '../../targets/path.js';
import { entriesOf, isFolder } from '../globs.js';
import type { Parsed } from './flags.js';
import { type Describer, Scope } from './footprint.js';
import { withFlags } from './readers.js';
import { UNKNOWN, UNKNOWN_WORDS } from './words.js';

/**
 * What local git writes, as a path. `.git` itself is guarded, and the folder would label every file in it, whereas
 * staging and committing change only what git shows.
 */
const HISTORY = '(git history)';

const SHOWS_CONTENT = '-p -u -U -S -G --patch --unified --word-diff --check';
const LOG = `-#bpsuwz -CMU? -GSn= --patch --unified? --word-diff? --no-patch --stat? --shortstat --numstat --summary --name-only
  --name-status --oneline --graph --all --decorate? --no-decorate --format? --pretty? --abbrev-commit --date= --since= --until=
  --author= --grep= --max-count= --follow --reverse --merges --no-merges --first-parent --cached --staged --check --quiet
  --exit-code --diff-filter= --color? --no-color --no-ext-diff`;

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

function lists(allowed: string, fits: (given: Parsed) => boolean = () => true): Subcommand {
  return (top) => withFlags(allowed, (given, scope) => fits(given) && scope.read([top]));
}

/** An operand is a revision, a path, or both as `revision:path`. */
function shows(allowed: string, showsContent: (given: Parsed) => boolean = () => true): Subcommand {
  return (top) =>
    withFlags(allowed, (given, scope) => {
      if (!showsContent(given)) return scope.read([top]);
      const paths = given.operands.map((operand) => operand.replace(/^[^:]*:(?:\d:)?/, ''));
      return scope.search([top], { skipsIgnored: true }) && scope.search(paths, { skipsIgnored: true });
    });
}

function records(allowed: string, fits: (given: Parsed, scope: Scope) => boolean): Subcommand {
  return () => withFlags(allowed, (given, scope) => fits(given, scope) && scope.write([scope.path(HISTORY)]));
}

function either(...forms: Subcommand[]): Subcommand {
  return (top) => (args, scope) => forms.some((form) => form(top)(args, scope));
}

const isListing = (given: Parsed): boolean => given.operands.length === 0 || given.has('-l --list');
const hasContent = (given: Parsed): boolean =>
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
  return (top) => (args, scope) => form(top)(args, scope) && (scope.print.settings.sandboxed || !hasHooks(top));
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
    remote: lists('-v', isListing),
    stash: lists('', ({ operands }) => operands.join(' ') === 'list'),
    log: shows(LOG, (given) => given.has(SHOWS_CONTENT)),
    diff: shows(LOG, hasContent),
    show: shows(LOG),
    blame: shows('-w -L='),
    grep: shows('-EFIPchilnvw -ABCe= --line-number'),
    branch: either(
      lists('-alrv --all --list --show-current --merged --no-merged', isListing),
      records('', ({ operands }) => operands.length === 1),
    ),
    tag: lists('-l --list --sort=', isListing),
    checkout: branching('-b'),
    switch: branching('-c'),
    restore: records('--staged', (given) => given.has('--staged')),
    add,
    commit: runningHooks(commit),
  }),
);

export const git: Describer = (args, scope) => {
  const [first = '', ...rest] = args;
  if (first === '--no-pager') return git(rest, scope);
  if (first === '-C' && /^\P{Cc}+$/u.test(rest[0] ?? ''))
    return git(rest.slice(1), new Scope(scope.print, realPath(scope.path(rest[0] as string))));
  scope.print.usesGit = true;
  const top = topOf(scope.cwd);
  if (top !== undefined && SUBCOMMANDS.get(first)?.(top)(rest, scope)) return true;
  if (first !== 'push' && first !== 'fetch') scope.write([scope.path(HISTORY)]);
  return false;
};
