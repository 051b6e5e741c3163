import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { confirm, isCancel, select } from '@clack/prompts';
import type { Command } from 'commander';
import { ownState, summaryOf } from '../console/sessions.js';
import { SekishoError } from '../guard/errors.js';
import type { Guard } from '../guard/guard.js';
import { visible } from '../guard/visible.js';
import { isUntrusted, originsOf } from '../kernel/label.js';
import { realPath } from '../targets/path.js';
import { asPerson, type PersonOptions, sharedGuard } from './person.js';
import { requireTerminal } from './terminal.js';

const MAX_OFFERED = 50;
const UNCHANGED = 'Nothing was changed.';
const output = process.stderr;

export function define(command: Command): void {
  asPerson(command)
    .argument('[session]', 'its id; without it, pick one of the latest')
    .option('--file <path>', 'clear the untrusted mark on a file that you have checked, and reset no session')
    .action(async (session: string | undefined, { config, user, file }: PersonOptions & { file?: string }) => {
      if (session !== undefined && file !== undefined) command.error('error: give a session or --file, not both');
      requireTerminal('Resetting');
      const guard = await sharedGuard(config);
      try {
        console.log(await (file === undefined ? resetSession(guard, user, session) : clearMark(guard, user, file)));
      } finally {
        await guard.close();
      }
    });
}

async function resetSession(guard: Guard, user: string, named?: string): Promise<string> {
  const heads = named === undefined ? await guard.store.sessions({ user, limit: MAX_OFFERED }) : [];
  if (named === undefined && heads.length === 0) return `The user ${visible(user)} has no sessions.`;
  const options = heads.map(({ session, state }) => ({
    value: session,
    label: visible(session),
    hint: new Date(state.at).toLocaleString(),
  }));
  const session =
    named ?? (heads.length > 1 ? await select({ message: 'Which session?', options, output }) : heads[0]?.session);
  if (typeof session !== 'string') return UNCHANGED;

  const { marks, sources } = summaryOf(session, await ownState(guard.store, user, session), guard.now());
  const read = [
    ...(marks.includes('A') ? [`untrusted input (${sources.join(', ')})`] : []),
    ...(marks.includes('B') ? ['private data'] : []),
  ];
  output.write(
    `The session ${visible(session)} has read ${read.join(' and ') || 'nothing untrusted or private'}.\n` +
      'A reset forgets that, and drops its plan, grants and waiting requests.\n' +
      'A model that still holds what it read could then act on it unchecked.\n',
  );
  if (!(await agrees("Have you cleared the agent's conversation?"))) return UNCHANGED;
  await guard.reset(session, { user, via: 'terminal' });
  return `The session ${visible(session)} starts afresh.`;
}

async function clearMark(guard: Guard, user: string, file: string): Promise<string> {
  const path = realPath(resolve(file));
  const before = statSync(path, { throwIfNoEntry: false });
  if (!before?.isFile()) throw new SekishoError('not-a-file', `${file} is not a file.`, 'Clear one file at a time.');
  const mark = await guard.markOn(path);
  if (!isUntrusted(mark)) return `${visible(path)} has no untrusted mark of its own.`;
  output.write(
    `${visible(path)} was written by an agent that had read untrusted input (${visible(originsOf(mark).join(', '))}).\n` +
      `It last changed at ${before.ctime.toLocaleString()}. An editor may hide invisible characters in it.\n`,
  );
  if (!(await agrees('Have you read all of it since, and do you trust it?'))) return UNCHANGED;
  // A second write by the same session leaves the same mark, so the mark alone cannot tell that the file has changed.
  if (statSync(path).ctimeMs !== before.ctimeMs || !(await guard.unmark(path, mark, { user }))) {
    throw new SekishoError(
      'file-changed',
      `${file} was written again meanwhile, so it keeps its mark.`,
      'Check it again.',
    );
  }
  return `${visible(path)} is no longer marked as untrusted.`;
}

async function agrees(message: string): Promise<boolean> {
  const answer = await confirm({ message, initialValue: false, output });
  return !isCancel(answer) && answer;
}
