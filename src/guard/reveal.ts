import { domainToASCII, domainToUnicode } from 'node:url';
import { findLinks } from '../targets/links.js';
import { codePoint, hiddenSpans, type Span, spanText, type VisibleOptions } from './visible.js';

// Chinese, Japanese and Korean put no space around a name, so their letters end one.
const NAME = /(?:(?![\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}])[\p{L}\p{N}\p{M}.-]){1,300}/u;
/** Enough blanks to push what follows out of sight, or to the start of the next row. */
const PADDING = /[\p{Zs}\t]{32,}/u;
const SUSPECT = new RegExp(`(${PADDING.source})|${NAME.source}`, 'gu');
const MAY_HOLD_SUSPECT = /\P{ASCII}|[xX][nN]--|[ \t]{32}/u;
const LIKE_LATIN = /[\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Armenian}\p{sc=Cherokee}]/gu;
/** Past this many pieces the rest is spelt out without being marked, so that no value can stall the page. */
const MAX_SPANS = 2000;

/** An argument as a person should see it, on the page and in a terminal alike: nothing in it can pass unnoticed. */
export function reveal(text: string, options?: VisibleOptions): Span[] {
  const spans = hiddenSpans(text, options).flatMap((span) => (span.mark ? span : suspectSpans(span.text)));
  return spans.length > MAX_SPANS ? [...spans.slice(0, MAX_SPANS), { text: spanText(spans.slice(MAX_SPANS)) }] : spans;
}

function suspectSpans(text: string): Span[] {
  if (!MAY_HOLD_SUSPECT.test(text)) return [{ text }];
  const spans: Span[] = [];
  let end = 0;
  for (const { 0: found, 1: padding, index } of text.matchAll(SUSPECT)) {
    const name = found.replace(/\.$/, '');
    const note = !padding && MAY_HOLD_SUSPECT.test(name) && (otherSpelling(name) ?? foreignLetters(name));
    if (!padding && !note) continue;
    spans.push(
      { text: text.slice(end, index) },
      note
        ? { text: name, mark: 'lookalike', note }
        : { text: `<${codePoint(found)}×${found.length}>`, mark: 'hidden' },
    );
    end = index + name.length;
  }
  return [...spans, { text: text.slice(end) }].filter((span) => span.text !== '');
}

/** An international domain has two spellings: the one that people read, and the one that is looked up. */
function otherSpelling(name: string): string | undefined {
  if (!name.includes('.')) return undefined;
  const ascii = domainToASCII(name);
  if (findLinks(ascii).length === 0) return undefined;
  if (ascii !== name.toLowerCase()) return `= ${ascii}`;
  // Decoded as it stands, it would read as the very name that it imitates.
  return `= ${domainToUnicode(ascii).replace(/\P{ASCII}/gu, (letter) => `[${codePoint(letter)}]`)}`;
}

/** Letters of another alphabet inside a Latin word. */
function foreignLetters(name: string): string | undefined {
  const mixed = name.split(/[.-]/).filter((word) => /\p{sc=Latin}/u.test(word));
  const letters = new Set(mixed.join('').match(LIKE_LATIN));
  return letters.size > 0 ? [...letters].map((letter) => `${letter} = ${codePoint(letter)}`).join(', ') : undefined;
}

/** A target or a reader, written `kind:value`, as the value alone. */
export function refText(ref: string): string {
  return spanText(reveal(ref.slice(ref.search(/[:?]/) + 1)));
}
