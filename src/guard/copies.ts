import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** A larger file is not copied, so replacing it needs a pin or a person. */
export const MAX_COPY = 64 * 1024 * 1024;

/** Beside a file's copies: the path that they came from. */
const ORIGIN = 'path';

export interface Copy {
  readonly path: string;
  readonly copy: string;
  readonly at: number;
}

export function isRestorable(path: string): boolean {
  if (!existsSync(path)) return true;
  const found = statSync(path);
  return found.isDirectory() || (found.isFile() && found.size <= MAX_COPY);
}

/** Saves what a file holds now, and gives where. Equal contents share one copy. */
export function saveCopy(folder: string, path: string): string | undefined {
  if (!existsSync(path) || !statSync(path).isFile() || !isRestorable(path)) return undefined;
  const bytes = readFileSync(path);
  const home = join(folder, hash('sha256', path).slice(0, 32));
  const copy = join(home, hash('sha256', bytes).slice(0, 32));
  mkdirSync(home, { recursive: true, mode: 0o700 });
  writeWhole(join(home, ORIGIN), path);
  writeWhole(copy, bytes);
  return copy;
}

/** Every saved copy, oldest first. */
export function listCopies(folder: string): Copy[] {
  const homes = existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
  return homes
    .filter((home) => existsSync(join(home, ORIGIN)))
    .flatMap((home) => {
      const path = readFileSync(join(home, ORIGIN), 'utf8');
      const copies = readdirSync(home).filter((name) => /^[\da-f]{32}$/.test(name));
      return copies.map((name) => ({ path, copy: join(home, name), at: statSync(join(home, name)).mtimeMs }));
    })
    .sort((a, b) => a.at - b.at);
}

/** Puts a copy back, after saving what it replaces. */
export function restoreCopy(folder: string, { path, copy }: Copy): void {
  const bytes = readFileSync(copy);
  saveCopy(folder, path);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, bytes);
}

// Written aside and renamed, so that a crash cannot leave half a copy in place of a whole one.
function writeWhole(path: string, data: string | Buffer): void {
  const partial = `${path}.${process.pid}`;
  writeFileSync(partial, data, { mode: 0o600, flush: true });
  renameSync(partial, path);
}
