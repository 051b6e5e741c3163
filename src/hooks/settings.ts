import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stateFolder } from '../config/places.js';
import { digestOf } from '../guard/digest.js';
import { SekishoError } from '../guard/errors.js';
import type { Settings } from '../guard/settings.js';

/** The part of a config that a hook needs. Servers and models, which may hold tokens, are not in it. */
export interface HookSettings extends Settings {
  readonly store: string;
  readonly log: { readonly retention?: number };
}

const CODE = fileURLToPath(import.meta.url);

/** Checking a config takes longer than all the rest of a hook, so the outcome is kept until anything it came from changes. */
export async function hookSettings(config: string): Promise<HookSettings> {
  const file = resolve(config);
  const cache = join(stateFolder(), 'cache', `${digestOf([file, CODE]).slice(0, 32)}.json`);
  const key = keyOf(file);
  const cached = existsSync(cache) ? readFileSync(cache, 'utf8') : '';
  if (cached.startsWith(`${key}\n`)) return JSON.parse(cached.slice(key.length));

  const { servers, model, reader, gateway, ...settings } = (await import('../config/load.js')).loadConfig(file);
  if (settings.store === 'memory') {
    throw new SekishoError(
      'bad-config',
      `${file}: each hook is a process of its own, so a store in memory would forget every label.`,
      'Remove "store: memory".',
    );
  }
  // A database URL may hold a password.
  if (!settings.store.includes('://') && keyOf(file) === key) {
    const partial = `${cache}.${randomUUID()}`;
    mkdirSync(dirname(cache), { recursive: true, mode: 0o700 });
    writeFileSync(partial, `${key}\n${JSON.stringify(settings)}`, { mode: 0o600, flush: true });
    renameSync(partial, cache);
  }
  return settings;
}

function keyOf(file: string): string {
  const found = statSync(file, { throwIfNoEntry: false });
  // The loader says what is wrong with anything else.
  const text = found?.isFile() && found.size < 2 ** 23 ? readFileSync(file, 'latin1') : randomUUID();
  const variables = [...text.matchAll(/\$\{(?:env:)?(\w+)/g)].map(([, name = '']) => process.env[name]);
  return digestOf([text, variables, homedir(), statSync(CODE).ctimeMs]);
}
