import { existsSync, lstatSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { isWithin } from '../../targets/path.js';
import { isFolder } from '../globs.js';
import { withFlags } from './flags.js';
import type { Describer, Scope } from './footprint.js';
import { isKnown } from './words.js';

/** Commands that change files. The guard saves a copy before a write, so only what a copy cannot undo `destroys`. */

const destroy: Describer = (args, scope) => {
  const paths = args.filter((arg) => !arg.startsWith('-'));
  const { print } = scope;
  print.destroys = true;
  // Removing or moving a folder takes along all that it holds.
  print.reachesSekisho ||= paths.some((path) =>
    print.settings.own.paths.some((own) => path !== '' && isWithin(own, resolve(scope.cwd, path))),
  );
  return scope.write(paths.filter(isKnown)) && args.every(isKnown);
};

/** A copy or move of plain files. A folder or a link could put anything anywhere beneath its new name. */
function transfer(moves: boolean): Describer {
  return withFlags('-Rafnprv', ({ operands }, scope) => {
    const sources = operands.slice(0, -1);
    const end = operands.at(-1) ?? '';
    const arePlain = sources.every(
      (source) => existsSync(scope.path(source)) && lstatSync(scope.path(source)).isFile(),
    );
    const inside = sources.map((source) => `${end}/${basename(source)}`);
    const targets = isFolder(scope.path(end)) ? inside : mayBeMade(end, scope) ? [end, ...inside] : [end];
    if (!arePlain) scope.print.destroys = true;
    return (
      scope.search(sources) &&
      scope.write(targets) &&
      (!moves || (arePlain ? scope.write(sources) : destroy(sources, scope)))
    );
  });
}

/** Whether the same line could have made a folder there by the time that the command runs. */
function mayBeMade(word: string, { cwd, print }: Scope): boolean {
  return [...print.writes].some((path) => isWithin(resolve(path), resolve(cwd, word)));
}

export const WRITERS: Readonly<Record<string, Describer>> = {
  tee: withFlags('-a --append', ({ operands }, scope) => scope.write(operands)),
  touch: withFlags('', ({ operands }, scope) => scope.write(operands)),
  mkdir: withFlags('-pv', ({ operands }, scope) => scope.write(operands.filter((it) => !isFolder(scope.path(it))))),
  chmod: withFlags('', ({ operands: [mode, ...files] }, scope) => /^u?\+x$/.test(mode ?? '') && scope.write(files)),
  cp: transfer(false),
  mv: transfer(true),
  rm: destroy,
  rmdir: destroy,
};
