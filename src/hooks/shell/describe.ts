import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Contract, Effect } from '../../kernel/contract.js';
import type { Sensitivity } from '../../kernel/label.js';
import { foldersAbove, realPath } from '../../targets/path.js';
import { type Described, type Place, searched } from '../described.js';
import { Footprint, Scope } from './footprint.js';
import { holdsKeys } from './history.js';
import { lookThrough, noteUnknown } from './unknown.js';
import { Walk } from './walk.js';

const MAX_PATHS = 2000;

/** Text that means the same to PowerShell and cmd as to a POSIX shell. */
const PLAIN_TEXT = /^[\w ./=-]*$/;

export interface ShellCall {
  readonly command: string;
  /** The shell may be PowerShell or cmd. */
  readonly foreign?: boolean;
  /** The host does not say in which folder the command runs. */
  readonly adrift?: boolean;
}

/** One contract for a whole command line: the strongest effect of any part, with every part's targets. */
export function describeShell(call: ShellCall, place: Place): Described {
  const print = footprintOf(call, place);
  const { runs, urls, writes, reads, services } = print;
  const isRun = runs.length > 0;
  if (print.readsUnnamed) services.add('unnamed files');
  if (print.readsUnnamed || runs.some((run) => run !== 'network'))
    lookThrough(print.input, new Scope(print, place.cwd));
  const changesIgnores = [...writes].some((path) => path.endsWith('ignore'));
  const found = searched(
    print.searches.map((search) => (changesIgnores ? { ...search, skipsIgnored: false, skipsHidden: false } : search)),
    place,
  );
  const readsSecrets = print.readsSecrets || found.secret || (!place.labelled && print.histories.some(holdsKeys));
  const isLocal = isRun || reads.size > 0 || services.size > 0;
  const properties: [Sensitivity, boolean][] = [
    ['untrusted', isLocal || urls.size > 0],
    ['private', isLocal],
    ['secret', readsSecrets],
  ];
  const contract: Contract = {
    reads: properties.flatMap(([property, holds]) => (holds ? [property] : [])),
    effect: effectOf(print, readsSecrets),
    targets: { url: 'url', writes: 'path' },
    attachments: { reads: 'path', service: 'service' },
    executes: isRun,
  };
  const own = print.reachesSekisho ? place.settings.own.paths.slice(0, 1) : found.own;
  const staysHome = isRun && urls.size === 0 && !print.destroys && !runs.includes('network');
  return {
    contract,
    args: { command: call.command },
    // A program may read anything in its folder, and so brings along what earlier writes left there.
    derived: {
      url: [...urls],
      writes: [...writes],
      reads: [...own, ...reads, ...(isRun || print.readsUnnamed ? [place.cwd] : [])],
      service: [...services],
    },
    sandboxed: place.settings.sandboxed && (isRun ? staysHome : print.runsHooks),
    repeatable: staysHome && (place.settings.sandboxed || runs.every((run) => run === 'check')),
    runsDownload: urls.size > 0 && runs.some((run) => run !== 'network'),
  };
}

function footprintOf({ command, foreign, adrift }: ShellCall, { cwd, settings }: Place): Footprint {
  const print = new Footprint(settings);
  const giveUp = (into: Footprint): Footprint => {
    noteUnknown([command], new Scope(into, cwd));
    return into;
  };
  if ((foreign && !PLAIN_TEXT.test(command)) || /[^\P{Cc}\n\t]/u.test(command)) giveUp(print);
  try {
    new Walk(print).source(command, cwd);
  } catch {
    giveUp(print);
  }
  if (print.reads.size + print.writes.size + print.urls.size > MAX_PATHS) return giveUp(new Footprint(settings));
  // A file named HEAD can turn its folder into a repository, whose config git would then obey.
  const makesRepository = print.usesGit && [...print.writes].some((path) => basename(path).toLowerCase() === 'head');
  return makesRepository || feedsGlob(print) || (adrift && print.writesRelative) ? giveUp(print) : print;
}

/** Globs are matched against the files that exist now. A line that makes another match chooses words that are not seen. */
function feedsGlob({ writes, globbed }: Footprint): boolean {
  if (globbed.length === 0) return false;
  const written = [...writes].map((path) => realPath(path));
  const made = written.flatMap((path) => [path, ...foldersAbove(path)]).filter((path) => !existsSync(path));
  return globbed.some(({ folder, fits }) => {
    const real = realPath(folder);
    return made.some((path) => dirname(path) === real && fits(basename(path)));
  });
}

function effectOf({ runs, destroys, urls, writes, sends }: Footprint, readsSecrets: boolean): Effect {
  // No narrower effect covers a line that both talks to the network and writes files or reads keys.
  if (runs.length > 0 || destroys || (urls.size > 0 && (writes.size > 0 || readsSecrets))) return 'irreversible';
  if (urls.size > 0) return sends ? 'send' : 'fetch';
  return writes.size > 0 ? 'write' : 'none';
}
