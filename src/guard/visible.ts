// A lone selector after an emoji only picks its colour form. Piled-up marks spill over the lines around them.
const HIDDEN =
  /(?!(?<=\p{Extended_Pictographic})\ufe0f)[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800]|\p{M}(?<=\p{M}{5})/gu;

/** A piece of somebody's text, ready to show. */
export interface Span {
  readonly text: string;
  /** `hidden`: the text names characters that cannot be seen. `lookalike`: it can pass for another name. */
  readonly mark?: 'hidden' | 'lookalike';
  /** What gives a look-alike away: its other spelling, or its foreign letters. */
  readonly note?: string;
}

export interface VisibleOptions {
  /** Keep line breaks and tabs. */
  readonly lines?: boolean;
}

export function codePoint(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
}

/** The text cut at each character that cannot be seen. A run of them is one span. */
export function hiddenSpans(text: string, { lines = false }: VisibleOptions = {}): Span[] {
  const spans: Span[] = [];
  const source = lines ? text.replaceAll('\r\n', '\n') : text;
  let end = 0;
  for (const { 0: character, index } of source.matchAll(HIDDEN)) {
    if (lines && (character === '\n' || character === '\t')) continue;
    if (index > end) spans.push({ text: source.slice(end, index) });
    const run = spans.at(-1)?.mark ? spans.pop()?.text : '';
    spans.push({ text: `${run}<${codePoint(character)}>`, mark: 'hidden' });
    end = index + character.length;
  }
  return end < source.length ? [...spans, { text: source.slice(end) }] : spans;
}

export function spanText(spans: readonly Span[]): string {
  return spans.map(({ text, note }) => (note ? `${text}<${note}>` : text)).join('');
}

/** Text that is safe to print: terminal escapes, bidirectional and zero-width characters are spelt out. */
export function visible(text: string, options?: VisibleOptions): string {
  return spanText(hiddenSpans(text, options));
}
