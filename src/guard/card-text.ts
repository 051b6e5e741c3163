import type { Card } from './card.js';
import { type CardView, cardView, type Part } from './card-view.js';
import { type Span, spanText } from './visible.js';

const SIGNS = { same: ' ', add: '+', remove: '-' };
/** A line longer than this counts as several when a value is folded. */
const FOLD_WIDTH = 120;

export interface CardTextOptions {
  /** The columns of the terminal. Values are wrapped to it, so that none can reach the left margin. */
  readonly width?: number;
  /** Fold nothing. */
  readonly full?: boolean;
  /** What to say after the size of a folded part. */
  readonly unfold?: string;
}

/**
 * A card as plain text, for a terminal or an elicitation prompt. Every row of a value starts with a bar, so no value
 * can forge a line of the card.
 */
export function cardText(card: Card, options: CardTextOptions = {}): string {
  const view = cardView(card);
  return [view.effect ? `${view.title}  (${view.effect})` : view.title, valuesText(view, options), whyText([view])]
    .filter((block) => block !== '')
    .join('\n\n');
}

/** The cards of one group as a numbered list, with their reasons given once. */
export function groupText(cards: readonly Card[], options: CardTextOptions = {}): string {
  if (cards.length === 1) return cardText(cards[0] as Card, options);
  const views = cards.map((card) => cardView(card));
  const items = views.map(
    (view, index) => `${index + 1} of ${views.length}: ${view.title}\n${valuesText(view, options)}`,
  );
  return [...items, whyText(views)].join('\n\n');
}

function valuesText(view: CardView, options: CardTextOptions): string {
  const { width = Number.POSITIVE_INFINITY, full, unfold = 'Read it all with "sekisho approvals".' } = options;
  const quote = (text: string, bar = '  │ '): string[] =>
    text.split('\n').flatMap((line) => wrap(line, width - bar.length).map((row) => bar + row));
  // A long name wraps too, and its later rows are barred like those of a value.
  const heading = ({ field, notes }: Part): string[] =>
    wrap(notes.length > 0 ? `${field} (${notes.join('; ')})` : field, width - 4).map(
      (row, index) => (index > 0 ? '  ┆ ' : '  ') + row,
    );
  const folded = (value: readonly Span[]): string[] => {
    const text = spanText(value);
    const shown = full ? text : opening(text, view.foldAt);
    const rest = text.length - shown.length;
    return [...quote(shown), ...(rest > 0 ? [`  └ ${rest} more characters are folded. ${unfold}`] : [])];
  };
  return [
    ...view.targets.flatMap((part) => [...heading(part), ...quote(spanText(part.value))]),
    ...view.content.flatMap((part) => [
      ...heading(part),
      ...folded(part.value),
      ...part.links.flatMap((link) => quote(spanText(link), `  ${view.headings.link} │ `)),
    ]),
    ...view.diff.flatMap(({ change, value }) => quote(spanText(value), `${SIGNS[change]} │ `)),
  ].join('\n');
}

function whyText(views: readonly CardView[]): string {
  const all = (pick: (view: CardView) => readonly string[]): string[] => [...new Set(views.flatMap(pick))];
  const why = [...all(({ causes }) => causes.map(({ text }) => `${text}.`)), ...all(({ reasons }) => reasons)];
  return [
    ...(why.length > 0 ? [`${views[0]?.headings.why}:`] : []),
    ...why.map((line) => `  - ${line}`),
    ...all(({ warnings }) => warnings).map((warning) => `! ${warning}`),
  ].join('\n');
}

/** The first rows of a text. */
function opening(text: string, rows: number): string {
  const shown = new RegExp(`^(?:[^\\n]{0,${FOLD_WIDTH}}\\n?){${rows}}`, 'u').exec(text)?.[0] ?? '';
  return shown.length < text.length ? shown.replace(/\n$/, '') : text;
}

/** Breaks at a space where it can. Anything but ASCII counts as two columns, since terminals disagree on widths. */
function wrap(line: string, columns: number): string[] {
  const rows: string[] = [];
  const cost = (text: string): number => text.length + (text.match(/\P{ASCII}/gu)?.length ?? 0);
  let [row, used] = ['', 0];
  const add = (piece: string): void => {
    const size = cost(piece);
    if (used > 0 && used + size > columns) {
      rows.push(row);
      [row, used] = ['', 0];
    }
    row += piece;
    used += size;
  };
  for (const word of line.replaceAll('\t', '    ').split(/(?<= )/)) {
    for (const piece of cost(word) > columns ? word : [word]) add(piece);
  }
  return [...rows, row];
}
