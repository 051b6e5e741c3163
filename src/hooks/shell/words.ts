import { homedir } from 'node:os';
import type { ParsedScript, Word, WordPart } from 'unbash';
import { entriesOf, looseGlob } from '../globs.js';
import type { Scope } from './footprint.js';

/** Stands for text that is known only when the command runs. */
export const UNKNOWN = '\0';
/** The same outside quotes, where it may become any number of words. */
export const UNKNOWN_WORDS = '\x01';
const GLOB = '\x02';

const MAX_WORDS = 2000;

/** Any other variable that the line did not set may hold a token. */
const HARMLESS = /^(?:[?$#!\d]|PATH|USER|SHELL|TMPDIR|LANG|TERM|OLDPWD|RANDOM|CI|NODE_ENV|VIRTUAL_ENV)$/;

/** What expanding a word needs from the walk around it. */
export interface Expander {
  readonly scope: Scope;
  /** The variables that the line has set, with `UNKNOWN` where the value is in doubt. */
  readonly variables: ReadonlyMap<string, string>;
  substitute(script: ParsedScript | undefined, text: string): void;
  giveUp(part: WordPart): void;
}

export function isKnown(word: string): boolean {
  return !word.includes(UNKNOWN) && !word.includes(UNKNOWN_WORDS);
}

/** Whether a word that a command takes as a script or a format reaches it as it is written. */
export function isFixed(word: string, { print }: Scope): boolean {
  return isKnown(word) && !print.patterns.has(word);
}

/**
 * The words that the shell makes of one, or more. A pattern stays ahead of its matches unless `onlyMatches` is set,
 * so that a command which takes its first word as something else is still seen to reach every file.
 */
export function expand(word: Word, at: Expander, onlyMatches = false): string[] {
  const { text, value, parts } = word;
  if (text.startsWith('~') && !/^~(?:$|\/)/.test(text)) return [UNKNOWN];
  if (parts?.length === 1 && parts[0]?.type === 'ProcessSubstitution') {
    at.substitute(parts[0].script, text);
    return ['/dev/stdin'];
  }
  let forms = parts ? [''] : [value];
  for (const part of parts ?? []) {
    const choices = choicesOf(part, at, false);
    forms =
      forms.length * choices.length > MAX_WORDS
        ? [UNKNOWN_WORDS]
        : forms.flatMap((start) => choices.map((choice) => start + choice));
  }
  return forms
    .map((form) => (text.startsWith('~') ? form.replace('~', () => homedir()) : form))
    .flatMap((form) => {
      if (!form.includes(GLOB)) return [form];
      const found = isKnown(form) && !form.includes(`${GLOB}*${GLOB}*`) ? matches(form, at.scope) : [UNKNOWN_WORDS];
      const pattern = form.replaceAll(GLOB, '');
      if (found.length > 0) at.scope.print.patterns.add(pattern);
      // Any but the plainest pattern is matched loosely, so the shell may find nothing and keep it as it is.
      return onlyMatches && found.length > 0 && /^[\w./*-]*$/.test(pattern) ? found : [pattern, ...found];
    });
}

export function choicesOf(part: WordPart, at: Expander, isQuoted: boolean): string[] {
  const unknown = [isQuoted ? UNKNOWN : UNKNOWN_WORDS];
  if (part.type === 'Literal' || part.type === 'SingleQuoted' || part.type === 'AnsiCQuoted') return [part.value];
  if (part.type === 'DoubleQuoted') return [part.parts.flatMap((inner) => choicesOf(inner, at, true)).join('')];
  if (part.type === 'Glob' && !/[$`]/.test(part.text)) return [GLOB + part.value];
  if (part.type === 'BraceExpansion' && /^\{[\w./-]*,[\w.,/-]*\}$/.test(part.text))
    return part.text.slice(1, -1).split(',');
  if (part.type === 'CommandExpansion') {
    at.substitute(part.script, part.text);
    return unknown;
  }
  const name = /^\$(?:([\w?$#!]+)|\{(\w+)\})$/.exec(part.text)?.findLast(Boolean);
  if (name === undefined) {
    at.giveUp(part);
    return [UNKNOWN_WORDS];
  }
  const value = at.variables.get(name) ?? (name === 'HOME' ? homedir() : name === 'PWD' ? at.scope.cwd : undefined);
  if (value === undefined && !HARMLESS.test(name)) at.scope.print.readsSecrets = true;
  return value !== undefined && (isQuoted || /^[^\s*?[(]+$/.test(value)) && isKnown(value) ? [value] : unknown;
}

function matches(form: string, scope: Scope): string[] {
  let found = [''];
  for (const [index, segment] of form.split('/').entries()) {
    const pattern = segment.replaceAll(GLOB, '');
    const fits = looseGlob(pattern);
    found = found.flatMap((start) => {
      const folder = index === 0 ? '' : `${start}/`;
      if (pattern === segment) return [folder + segment];
      scope.print.globbed.push({ folder: scope.path(folder), fits });
      const names = ['..', ...entriesOf(scope.path(folder)).map(({ name }) => name)];
      const visible = names.filter((name) => pattern.startsWith('.') || !name.startsWith('.'));
      return visible.filter(fits).map((name) => folder + name);
    });
    if (found.length > MAX_WORDS) return [UNKNOWN_WORDS];
  }
  // A file whose name looks like a flag is read as one.
  return found.some((path) => path.startsWith('-')) ? [UNKNOWN_WORDS] : found.sort();
}
