import { stripVTControlCharacters, styleText } from 'node:util';
import { splitName } from '../guard/rules.js';
import { visible } from '../guard/visible.js';
import { groupBy } from './ways.js';

export interface Look {
  readonly width?: number;
  readonly colour?: boolean;
  /** Cut no list short. */
  readonly all?: boolean;
}

type Style = Parameters<typeof styleText>[0];

/** How long a list may be before it is cut short. */
export const MAX_NAMES = 12;
export const MAX_FINDINGS = 20;

/** Lines for a terminal: wrapped, coloured if wanted, and with long lists cut short. */
export class Page {
  readonly lines: string[] = [];

  constructor(readonly look: Look) {}

  paint(style: Style | undefined, text: string): string {
    return style && this.look.colour ? styleText(style, text, { validateStream: false }) : text;
  }

  heading(title: string): void {
    this.lines.push('', this.paint(['bold', 'underline'], title));
  }

  /** Wraps text to the right of a lead, which is Sekisho's own and may be coloured. */
  text(lead: string, text: string, style?: Style): void {
    const indent = ' '.repeat(stripVTControlCharacters(lead).length);
    const room = Math.max((this.look.width ?? 100) - indent.length, 24);
    const wrapped = visible(text).match(new RegExp(`\\S.{0,${room - 1}}(?= |$)|\\S+`, 'g')) ?? [];
    for (const [index, line] of wrapped.entries()) this.lines.push((index ? indent : lead) + this.paint(style, line));
  }

  /** A few tools by name, and many as a count for each server. */
  tools(lead: string, ids: readonly string[]): void {
    const groups = [...groupBy(ids, (id) => splitName(id)[0])];
    const isShort = this.look.all || ids.length <= MAX_NAMES;
    const limit = isShort ? MAX_NAMES : groups.length > 4 ? 0 : 4;
    const described = ([server, own]: (typeof groups)[number]): string => {
      if (limit === 0) return `${server || 'your own'} (${own.length})`;
      return `${server && `${server}: `}${this.cut(own, limit, (id) => splitName(id)[1]).join(', ')}`;
    };
    const parts = this.cut(groups, MAX_FINDINGS, described);
    for (const line of limit === 0 ? [parts.join(', ')] : parts) this.text(lead, line, 'dim');
  }

  cut<Item>(items: readonly Item[], limit: number, show: (item: Item) => string): string[] {
    if (this.look.all || items.length <= limit + 1) return items.map((item) => show(item));
    return [...items.slice(0, limit).map((item) => show(item)), `and ${items.length - limit} more`];
  }
}
