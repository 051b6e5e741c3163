import { expect, test } from 'vitest';
import { findLinks, namedLinks } from './links.js';

test.each([
  ['https://a.example/x?y=1.', ['https://a.example/x?y=1']],
  ['(see a.example/x), or **www.b.example**!', ['https://a.example/x', 'https://www.b.example/']],
  ['[https://a.example/](https://b.example/)', ['https://a.example/', 'https://b.example/']],
  ['<a href="https://a.example/x">here</a>', ['https://a.example/x']],
  ['https://a.example/Set_(maths).', ['https://a.example/Set_(maths)']],
  ['Mail first.name@example.com, e.g. about report.txt at 3.50 or 10:30. Note: and/or 1/2.', []],
])('the links in %j', (text, links) => {
  expect(findLinks(text)).toEqual(links);
});

test.each([
  'evil.example',
  'check_evil.example_now',
  'now.evil.example.Thanks',
  '詳細はevil.exampleへ',
  'evil。example',
  'evil.exa\u200bmple',
  'evil&#46;example',
  'evil\\.example',
  '![x](//evil%2Eexample/p.png)',
  '[x](evil)',
  '[x]: //evil/p',
  'https:evil',
  'http://192.0.2.1/x',
  '192.0.2.1/x',
  'javascript:alert(1)',
  'mailto:eve@example.net?body=secret',
  'x@evil.example/secret',
  'https://ok.example/a(x@evil.example',
  "https://ok.example/a'secret",
  'https://ok.example@evil.example/a',
  '[x](https://ok.example/a)evil.example',
  '<https://ok.example/a|evil.example>',
  'https://ok.example/a,https://evil.example',
  'éok.example/a',
  'https://ok.example/a"secret',
  'https://ok.example/a">secret',
  '![x](https://ok.example/a\u00a0secret)',
  '<img src="https://ok.example/a\nsecret">',
  '<img src="https://ok.example/a secret">',
])('%j is not taken for harmless text or for the vouched link', (text) => {
  expect(findLinks(text).filter((url) => url !== 'https://ok.example/a')).not.toEqual([]);
});

test('a request in Japanese names its link', () => {
  expect(namedLinks('このページhttps://a.example/xを要約して')).toContain('https://a.example/x');
});

test.each(['a', 'a.', 'http://', '](', 'a.example/', 'a.example/)', '(', '&#', '.', 'a@', '//', '-', '<a ', '<a b="'])(
  'a long run of %j is searched to its end',
  (unit) => {
    expect(findLinks(`${unit.repeat(200_000 / unit.length)} https://end.example/`)).toContain('https://end.example/');
  },
);
