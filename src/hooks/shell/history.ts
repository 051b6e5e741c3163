import { isCredentialPath } from '../../targets/special-paths.js';

/** What a git command may show from the repository's objects, where the work tree no longer has it or ignores it. */
export interface History {
  readonly cwd: string;
  readonly operands: readonly string[];
  /** It may show any ancestor of its revisions, and not only them and their parents. */
  readonly walks: boolean;
}

/** A history that takes longer than this to list is taken to hold keys, unseen. */
const TIMEOUT_MS = 3000;
const MAX_LISTING = 256 * 2 ** 20;

/** These commands read objects and the index alone. The two ways in which even they can start a program are shut. */
function ask(cwd: string, args: readonly string[], input = ''): string | undefined {
  // Loading this module at every start would slow the hooks that have no use for it.
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const { status, stdout } = spawnSync('git', ['-C', cwd, '-c', 'core.fsmonitor=false', ...args], {
    // Windows looks for a program in the working folder first.
    cwd: process.env.SystemRoot,
    env: { ...process.env, GIT_ALLOW_PROTOCOL: 'none' },
    input,
    encoding: 'utf8',
    timeout: TIMEOUT_MS,
    maxBuffer: MAX_LISTING,
  });
  return status === 0 ? stdout : undefined;
}

/** Whether a credential file is in the index or in a commit that the command can show. It is, if git cannot tell. */
export function holdsKeys({ cwd, operands, walks }: History): boolean {
  // Of `revision:path` the whole revision is looked at. `:path` is in the index, and `:/text` names a commit.
  const revisions = operands
    .filter((operand) => !/^(?:-|:(?!\/))/.test(operand))
    .map((operand) => operand.replace(/^([^:{]+):.*/s, '$1'));
  const ids = ask(cwd, ['rev-parse', '--revs-only', '--default', 'HEAD', ...revisions]);
  if (ids === undefined) return true;
  // Asking for the parents of a blob or a tree fails, as it should: such an id says nothing of the file's name.
  const starts = (ids.match(/[\da-f]{40,}/g) ?? []).map((id) => `${id}\n${id}^@\n`).join('');
  const listing = ask(
    cwd,
    ['rev-list', '--objects', '--indexed-objects', walks ? '--all' : '--no-walk', '--stdin'],
    starts,
  );
  return listing === undefined || isCredentialPath(listing.replace(/^[\da-f]+ ?/gm, '/'));
}
