import { structuredPatch } from 'diff';
import { select, stringsIn } from '../../targets/fields.js';
import type { Draft } from './document.js';
import type { HostChange, Setup } from './plan.js';
import { leftBehind } from './undo.js';

/** Shorter values are settings such as a log level, and hiding them would blot out other words. */
const MIN_HIDDEN = 6;

/** The values in a host's file that may be tokens. The output of `init` ends up in logs and in agents' contexts. */
function valuesToHide({ file, servers }: HostChange): string[] {
  const tables = ['env', ...['env', 'headers', 'http_headers', 'oauth'].map((field) => `*.*.${field}`)];
  const values = tables.flatMap((path) => [...stringsIn(select(file.get(), `${path}.*`))]);
  const left = servers ? leftBehind(file, servers.key).map(([, value]) => value) : [];
  return [...values, ...left]
    .filter((value) => value.length >= MIN_HIDDEN && !/^(?:Bearer )?\$\{[^}]*\}$/.test(value))
    .flatMap((value) => [JSON.stringify(value).slice(1, -1), value])
    .sort((a, b) => b.length - a.length);
}

function diffOf({ file, original, before, text }: Draft, hidden: readonly string[]): string[] {
  const shown = (whole: string): string =>
    hidden.reduce((rest, value) => rest.replaceAll(value, '[hidden]'), whole).replaceAll('\r\n', '\n');
  const { hunks } = structuredPatch(file, file, shown(before), shown(text), '', '', { context: 0 });
  const lines = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]);
  return [`--- ${original ? file : '/dev/null'}`, `+++ ${file}`, ...lines, ''];
}

export function setupDiff({ config, changes }: Setup): string {
  return [
    ...(config.isChanged ? diffOf(config, []) : []),
    ...changes.flatMap((change) => diffOf(change.file, valuesToHide(change))),
  ].join('\n');
}
