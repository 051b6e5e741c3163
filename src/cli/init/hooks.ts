import { isDeepStrictEqual } from 'node:util';
import { select } from '../../targets/fields.js';
import type { HostFile } from './document.js';

/** The line that a host's shell runs. `program` is Node and this installation's entry point. */
export function hookCommand(
  host: string,
  program: readonly string[],
  config: string,
  platform: NodeJS.Platform,
): string {
  // On Windows, Claude Code runs hooks in Git Bash and the others in PowerShell.
  const isPowerShell = platform === 'win32' && host !== 'claude-code';
  const words = [...program, 'hook', host, '--config', config].map((word) => {
    const path = platform === 'win32' ? word.replaceAll('\\', '/') : word;
    return /^[\w./:-]+$/.test(path) ? path : `'${path.replaceAll("'", isPowerShell ? "''" : "'\\''")}'`;
  });
  // PowerShell would turn the exit code 2 into 1, and a host takes any failure but 2, such as a missing Node, as a pass.
  if (isPowerShell) return `& ${words.join(' ')}; if (-not $?) { exit 2 }`;
  return host === 'cursor' ? words.join(' ') : `${words.join(' ')} || exit 2`;
}

/** Where an event's list has an entry that runs nothing but Sekisho's hook, from this installation or another. */
function ownEntries(file: HostFile, event: string): number[] {
  const list = file.get('hooks', event) ?? [];
  if (!Array.isArray(list)) throw file.misshapen(['hooks', event]);
  return list.flatMap((entry, index) => {
    const commands = [...select(entry, 'command'), ...select(entry, 'hooks.command')];
    return commands.length > 0 && commands.every((command) => /sekisho\S* hook [\w-]+/.test(String(command)))
      ? [index]
      : [];
  });
}

export function hasHooks(file: HostFile): boolean {
  return Object.keys(file.table('hooks')).some(
    (event) => Array.isArray(file.get('hooks', event)) && ownEntries(file, event).length > 0,
  );
}

export function addHooks(file: HostFile, entries: Readonly<Record<string, object>>): void {
  file.table('hooks');
  for (const [event, entry] of Object.entries(entries)) {
    const list = (file.get('hooks', event) ?? []) as unknown[];
    const own = ownEntries(file, event);
    if (!own.some((index) => isDeepStrictEqual(list[index], entry)))
      file.set(['hooks', event, own[0] ?? list.length], entry);
  }
}

export function removeHooks(file: HostFile): void {
  for (const [event, list] of Object.entries(file.table('hooks'))) {
    const own = Array.isArray(list) ? ownEntries(file, event) : [];
    for (const index of own.toReversed()) file.set(['hooks', event, index], undefined);
    if (own.length > 0 && isDeepStrictEqual(file.get('hooks', event), [])) file.set(['hooks', event], undefined);
  }
}
