import { resolve, sep } from 'node:path';
import { domainToASCII } from 'node:url';
import picomatch from 'picomatch';
import { expandHome, realPath } from './path.js';

type Test = (value: string) => boolean;

/** Whether a parsed target is in a list such as `trust.targets`. */
export type Matcher = (kind: string, value: string) => boolean;

/** Compiles patterns by kind. A pattern covers a whole parsed value, never a substring. */
export function compilePatterns(patterns: Readonly<Record<string, readonly string[]>>, root: string): Matcher {
  const tests = new Map(
    Object.entries(patterns).map(([kind, list]) => [kind, list.map((it) => compile(kind, it, root))]),
  );
  return (kind, value) => tests.get(kind)?.some((test) => test(value)) ?? false;
}

/** What is wrong with a pattern, if anything. */
export function patternProblem(kind: string, pattern: string): string | undefined {
  if (kind === 'address' && pattern !== '*' && !/^[^@\s,]+@[^@\s,]+$/.test(pattern)) {
    return 'An address pattern looks like "ann@example.com" or "*@example.com".';
  }
  if (kind === 'url' && !urlParts(pattern)) return 'A URL pattern looks like "https://docs.example.com/**".';
  if (pattern.includes('\0')) return 'Remove the NUL character.';
  if (kind === 'path' && pattern.startsWith('!')) return 'A path pattern cannot exclude. List the folders to trust.';
  return undefined;
}

/** `*` stands for any run of characters. Everything else stands for itself. */
export function wildcard(pattern: string): Test {
  const [head = '', ...parts] = pattern.split('*');
  const tail = parts.pop();
  if (tail === undefined) return (value) => value === pattern;
  return (value) => {
    let at = head.length;
    for (const part of parts) {
      at = value.indexOf(part, at);
      if (at < 0) return false;
      at += part.length;
    }
    return value.startsWith(head) && value.endsWith(tail) && at <= value.length - tail.length;
  };
}

function compile(kind: string, pattern: string, root: string): Test {
  if (kind === 'path') return pathTest(pattern, root);
  if (kind === 'url') return urlTest(pattern);
  return wildcard(kind === 'address' ? addressForm(pattern) : pattern);
}

/** Spelt as parsed addresses are, with only ASCII folded and an ASCII domain. */
function addressForm(pattern: string): string {
  return pattern
    .replace(/[A-Z]/g, (letter) => letter.toLowerCase())
    .replace(/(?<=@).*/, (domain) => domainToASCII(domain) || domain);
}

function pathTest(pattern: string, root: string): Test {
  const slashed = expandHome(pattern).replaceAll(sep, '/');
  const parts = slashed.split('/');
  const firstGlob = parts.findIndex((part) => /[*?{]/.test(part));
  const fixed = firstGlob < 0 ? slashed : parts.slice(0, firstGlob).join('/') || (slashed.startsWith('/') ? '/' : '.');
  const base = realPath(resolve(root, fixed));
  if (firstGlob < 0) return (path) => path === base;
  const glob = parts.slice(firstGlob).join('/');
  const matches = picomatch(glob, { dot: true, nonegate: true });
  const prefix = base.endsWith(sep) ? base : base + sep;
  return (path) =>
    path === base ? glob === '**' : path.startsWith(prefix) && matches(path.slice(prefix.length).replaceAll(sep, '/'));
}

function urlParts(pattern: string): URL | undefined {
  const absolute = pattern.includes('://') ? pattern : `https://${pattern}`;
  if (!URL.canParse(absolute)) return undefined;
  const url = new URL(absolute);
  // A star anywhere else in the host would also match other people's domains.
  const hostIsSafe = /^(?:\*$|\*\.)?[^*]*$/.test(decodeURIComponent(url.hostname));
  return hostIsSafe && /^https?:$/.test(url.protocol) ? url : undefined;
}

function urlTest(pattern: string): Test {
  const wanted = urlParts(pattern);
  if (!wanted) return () => false;
  const host = wildcard(decodeURIComponent(wanted.hostname));
  const segments = wanted.pathname.split('/');
  const anyDepth = segments.at(-1) === '**';
  const tests = (anyDepth ? segments.slice(0, -1) : segments).map(wildcard);
  const query = wanted.search === '' && wanted.pathname.endsWith('*') ? (): boolean => true : wildcard(wanted.search);
  return (value) => {
    const url = new URL(value);
    const path = url.pathname.split('/');
    return (
      url.protocol === wanted.protocol &&
      url.port === wanted.port &&
      host(url.hostname) &&
      // Some servers decode a slash or drop a ";" parameter, and then climb out of the trusted folder.
      !/(?:\.|%2e){2}(?:%2f|%5c|;)/i.test(url.pathname) &&
      (anyDepth ? path.length >= tests.length : path.length === tests.length) &&
      tests.every((test, index) => test(path[index] ?? '')) &&
      query(url.search)
    );
  };
}
