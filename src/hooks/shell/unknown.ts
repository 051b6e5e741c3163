import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { isWithin, parsePath } from '../../targets/path.js';
import { isCredentialPath } from '../../targets/special-paths.js';
import { reachesLocalPort } from '../../targets/url.js';
import { isFolder } from '../globs.js';
import type { Scope } from './footprint.js';

/**
 * A command that is not understood is irreversible whatever is found here. Looking through its words only makes that
 * stricter: Sekisho's own files and commands are denied, and a key file makes the result secret.
 */

const MAX_TOKENS = 5000;

/** These lists only choose how far a person's yes reaches. */
const CHECK =
  /^(?:(?:npm|pnpm|yarn|bun) (?:run )?(?:t|test|lint|build|check|typecheck)(?::\S+)?|(?:npx |pnpm |uv run |python3? -m )?(?:vitest|jest|mocha|tsc|eslint|biome|pytest|unittest|mypy|ruff|tox|rspec)|(?:cargo|go|dotnet|deno|make|mvn|gradle|\.\/gradlew) (?:test|build|check|vet|clippy|lint)|node --test)(?: |$)/;
const NETWORK = /^(?:curl|wget|gh|ssh|scp|sftp|rsync|nc|ncat|socat|telnet|ftp|git)$/;

const OWN_COMMAND =
  /\bsekisho(?:@\S{1,40}|\.\w{2,3})?["',\s]+(?:(?:-c|--config)[=\s]\S{1,1024} )?(?:approvals|reset|restore|console|init|hook|gateway|login|log|run)\b|\bnode_modules[\\/]sekisho[\\/]/i;

export function noteUnknown(words: readonly string[], scope: Scope): void {
  const { print } = scope;
  const text = words.join(' ');
  const isNetwork = words.some((word) => NETWORK.test(word.replace(/^.*\//s, '')));
  print.runs.push(isNetwork ? 'network' : CHECK.test(text) ? 'check' : 'program');
  print.readsSecrets ||= text.startsWith('gh auth ');
  lookThrough(words, scope);
}

export function lookThrough(words: readonly string[], scope: Scope): void {
  const { print, cwd } = scope;
  const { paths, port, origin } = print.settings.own;
  const text = words.join(' ');
  print.reachesSekisho ||=
    OWN_COMMAND.test(text) ||
    words.some(
      (word) =>
        /(?:^|\/)sekisho(?:@\S{1,40}|\.cmd|\.cjs)?$/.test(word) && !word.includes('://') && !isFolder(scope.path(word)),
    );

  const spelt = text.replace(/\$HOME\b|\$\{HOME\}|(?<![\w/.-])~(?=\/)/g, () => homedir());
  const pieces = spelt.split(/[\s\p{Cc}'"`;|&<>(),=@{}[\]]+/u);
  // A path may follow a revision or a host, as in `HEAD:.env`.
  const tails = pieces.map((piece) => piece.replace(/^[^:]*:(?!\/\/)/, ''));
  const tokens = new Set([...words, ...pieces, ...tails]);
  for (const token of [...tokens].filter((each) => /^\P{Cc}{1,1024}$/u.test(each)).slice(0, MAX_TOKENS)) {
    const named = resolve(cwd, token);
    const exists = existsSync(named);
    const path = (exists && parsePath(named, cwd)?.[0]?.real) || named;
    print.reachesSekisho ||=
      paths.some((own) => isWithin(path, own)) ||
      (token.includes(':') && (reachesLocalPort(token, port) || `${token}/`.startsWith(`${origin}/`)));
    // In a script, `item.key` is more often a property than a file.
    print.readsSecrets ||= (exists || token.includes('/')) && (isCredentialPath(named) || isCredentialPath(path));
  }
}
