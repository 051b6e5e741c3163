import type { Describer } from './footprint.js';
import { READERS, readNames } from './readers.js';
import { isKnown } from './words.js';

const SWITCH = /^(?:[()!]|-(?:a|o|and|or|not|print0?|prune|empty|ls|depth|readable|executable|quit))$/;
const TEST = /^-(?:i?name|i?path|i?regex|type|m(?:ax|in)depth|size|[acm](?:time|min)|newer|perm|user|printf)$/;

/** With one of these, a file that fits no `-name` may still be found. */
const ALTERNATIVE = /^(?:[(!]|-(?:o|or|not))$/;

export const find: Describer = (args, scope) => {
  const first = args.findIndex((arg) => /^[-(!]/.test(arg));
  const folders = first < 0 ? args : args.slice(0, first);
  const names: string[] = [];
  let at = folders.length;
  for (; at < args.length && args[at] !== '-exec'; at++) {
    if (/^-i?name$/.test(args[at] as string)) names.push(args[at + 1] ?? '');
    if (TEST.test(args[at] as string)) at++;
    else if (!SWITCH.test(args[at] as string)) return false;
  }
  if (!args.every(isKnown)) return false;
  if (at >= args.length) return readNames(folders, scope);

  // One reader, last on the line, that is given what was found and goes no deeper by itself.
  const [name = '', ...rest] = args.slice(at + 1, -2);
  const isPlain =
    /^(?:cat|head|tail|wc|grep)$/.test(name) &&
    /^\{\} [;+]$/.test(args.slice(-2).join(' ')) &&
    rest.every((word) => !/\{\}|^;$|^-\w*[rR]|^--recursive/.test(word));
  const globs = args.some((arg) => ALTERNATIVE.test(arg)) ? [] : names.map((glob) => glob.replace(/^!/, '*'));
  return (
    isPlain &&
    READERS[name]?.([...rest, '/dev/null'], scope) === true &&
    scope.search(folders.length > 0 ? folders : ['.'], { globs, followsLinks: true })
  );
};
