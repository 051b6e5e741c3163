import type { Card } from './card.js';
import { visible } from './visible.js';

const SIGNS = { same: ' ', add: '+', remove: '-' };

/** A card as plain text, for a terminal or an elicitation prompt. */
export function cardText(card: Card): string {
  return [
    `Allow ${card.tool ?? `this ${card.kind}`}?`,
    ...card.targets.map(({ field, value }) => `${field}: ${value}`),
    ...card.content.map(({ field, text }) => `${field}: ${text}`),
    ...(card.diff ?? []).map(({ change, text }) => `${SIGNS[change]} ${text}`),
    ...card.reasons.map(({ message }) => message),
    ...(card.irreversible ? ['This cannot be undone.'] : []),
  ]
    .map((line) => visible(line))
    .join('\n');
}
