import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../test/support.js';
import { compilePatterns } from './pattern.js';
import { parseAs } from './target.js';

const covers = (kind, pattern, text, root = '/') => {
  const matches = compilePatterns({ [kind]: [pattern] }, root);
  return parseAs(kind, text, root).every((it) => it.parsed && matches(it.kind, it.value));
};

test.each([
  ['https://docs.example.com/**', 'docs.example.com', true],
  ['https://docs.example.com/**', 'https://DOCS.example.com:443/a/b?c=d', true],
  ['https://docs.example.com/**', 'http://docs.example.com/', false],
  ['https://docs.example.com/**', 'https://docs.example.com:8443/', false],
  ['https://docs.example.com/**', 'https://docs.example.com.evil.example/', false],
  ['https://docs.example.com/**', 'https://docs.example.com@evil.example/', false],
  ['https://docs.example.com/**', 'https://docs.example.com\\@evil.example/', false],
  ['https://docs.example.com/**', 'https://evil.example/https://docs.example.com/', false],
  ['https://docs.example.com/**', 'https://dоcs.example.com/', false],
  ['https://*.example.com/**', 'https://a.b.example.com/', true],
  ['https://*.example.com/**', 'https://evil.example/.example.com/', false],
  ['https://example.com/docs/**', 'https://example.com/docs/../admin', false],
  ['https://example.com/docs/**', 'https://example.com/docs/..%2fadmin', false],
  ['https://example.com/docs/**', 'https://example.com/docs-old/', false],
  ['https://example.com/a', 'https://example.com/a?leak', false],
  ['https://example.com/*', 'https://example.com/a/b', false],
])('the URL pattern %s and %s', (pattern, url, expected) => {
  expect(covers('url', pattern, url)).toBe(expected);
});

test.each([
  ['./**', '.', true],
  ['./**', 'a/.b/c', true],
  ['./**', '../a [1]-old/x', false],
  ['docs/**', 'docs/../x', false],
  ['docs/*.md', 'docs/a.md', true],
  ['docs/*.md', 'docs/a/b.md', false],
  ['**/*.md', 'a/b.md', true],
  ['./**', 'a\0b', false],
  ['./**', '~/x', false],
])('the path pattern %s and %j, in a folder whose name looks like a pattern', (pattern, path, expected) => {
  expect(covers('path', pattern, path, join(tempFolder({ 'a [1]/f': '' }), 'a [1]'))).toBe(expected);
});

test('an opaque kind is compared exactly', () => {
  expect(['general', 'General', 'general2', ' general'].map((name) => covers('channel', 'general', name))).toEqual([
    true,
    false,
    false,
    false,
  ]);
});
