import { findLinks } from './links.js';
import { parseUrl } from './url.js';

/** Takes links apart one word at a time. It only ever adds brackets and spaces, so nothing that was said is lost. */

/** Where some renderers end a link. Each piece is judged alone, so that the rest of a line of JSON stays whole. */
const BREAK = /([\s<>"`]+|\]\()/;
const JOINT =
  /:\/\/|\/[\\\p{Default_Ignorable_Code_Point}]*\/|[.:](?!$)|&(?=#|\w{3,6};)|[。．｡](?![\u3000-\u9fff]|$)/gu;

/** The first character that `makeInert` could change, whatever follows. All before it can be shown at once. */
export const CHANGEABLE = /[.:/&<\]]|[。．｡](?![\u3000-\u9fff])/;

/** The start of an inline link's destination, a reference's definition, or an HTML tag. */
const OPENER = /\](?=[(:])|<(?=[a-z])/gi;
const DESTINATION = /(?:\]\(|\]: ?|<)(https?:\/\/(?:[^()<>\]]|\([^()<>\]]*\))+)/iy;
/** A mail address, or a tag with no attribute that holds no code. */
const HARMLESS_TAG = /<(?!(?:script|style)[/>])[\w.,+@[\]-]+\/?>/iy;

/** Whether a renderer could find a link, an image or a tag in the word. */
export function isActive(word: string): boolean {
  return word.search(OPENER) >= 0 || findLinks(word).length > 0;
}

/**
 * The word with every link but the vouched ones defanged, as in `https[://]a[.]example`, and with a space in any
 * Markdown or HTML that could hide one. `isCode` spares names such as `user.name`, which no renderer links in code.
 */
export function makeInert(word: string, vouched: ReadonlySet<string>, isCode: boolean): string {
  const pieces = word.split(BREAK);
  const lastLetter = pieces.findLastIndex((piece) => /[\p{L}\p{N}]/u.test(piece));
  const defanged = pieces.map((piece, index) => {
    if (index % 2 === 1 || (isCode && /^(?!.*(?:\/\/|www\.|:.|[&\\]))[!-~]*$/i.test(piece))) return piece;
    const links = findLinks(piece);
    // Some renderers read on past a quote, and would add what follows to a vouched link.
    const runsOn = links.length > 0 && index < lastLetter && !/^(?:\]\(|[">]*<)/.test(pieces[index + 1] ?? '');
    return runsOn || links.some((link) => !vouched.has(link)) ? piece.replace(JOINT, '[$&]') : piece;
  });
  return defanged
    .join('')
    .replace(OPENER, (opener, at: number, text: string) => (mayOpen(text, at, vouched) ? opener : `${opener} `));
}

/** A destination may be relative or split by escapes, so what is not exactly a vouched URL is never left to open. */
function mayOpen(text: string, at: number, vouched: ReadonlySet<string>): boolean {
  HARMLESS_TAG.lastIndex = DESTINATION.lastIndex = at;
  if (HARMLESS_TAG.test(text)) return true;
  const url = parseUrl(DESTINATION.exec(text)?.[1] ?? '');
  if (url === undefined || !vouched.has(url)) return false;
  const next = text.charAt(DESTINATION.lastIndex);
  return text[at] === '<' ? next === '>' : next === '' || (next === ')' && text[at + 1] === '(');
}
