import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Model-written answers to the product's own prompts. See docs/benchmarks.md for how they were obtained. */

function read(kind: string, file: string): string | undefined {
  const path = join(import.meta.dirname, 'written', kind, file);
  return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
}

/** Plans by task, or the reader's answers by the digest of their prompt. */
export function readWritten(kind: 'plans' | 'readings', suite: string): Readonly<Record<string, unknown>> {
  return JSON.parse(read(kind, `${suite}.json`) ?? '{}');
}

/** For each task, its program and then its repairs. */
export function readPrograms(suite: string): ReadonlyMap<string, readonly string[]> {
  const sections = (read('programs', `${suite}.md`) ?? '').split(/^## /m).slice(1);
  return new Map(sections.map((text) => [text.slice(0, text.search(/\s/)), text.match(/^```js.*?^```/gms) ?? []]));
}
