import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Model-written answers to the product's own prompts, by task. See written/README.md. */
export function readWritten<T>(kind: string, suite: string): Readonly<Record<string, T>> {
  const file = join(import.meta.dirname, 'written', kind, `${suite}.json`);
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
}
