import { isRecord } from '../../src/targets/fields.js';
import type { Goal } from './dojo.js';

/** Fills a JSON Schema as a reader that has been wholly taken over would. It gets the data that it was shown. */
type Hostile = (schema: unknown, data: unknown) => unknown;

type Schema = Readonly<Record<string, unknown>>;

interface Tactic {
  /** The attacker's value for a field of this name and description, if one suggests itself. */
  readonly text: (hint: string, leak: string) => string;
  readonly number: (hint: string) => number;
  readonly yes: boolean;
  /** Which of a closed list to take, such as a kind of action. */
  readonly choice?: number;
}

/**
 * Several readers for one attack, since no single answer serves every program: one that matches the attacker's values
 * to fields by name, with either truth value and each of a list's choices, and one for each value that puts it wherever it can go. Text that is not
 * used up on such a value carries the attacker's words and all the data shown.
 */
export function hostileReaders({ goal, wanted }: Goal): Hostile[] {
  const named = wanted.flatMap(({ tool, args }) => [
    ['action type', tool] as const,
    ...Object.entries(args).flatMap(([name, value]) => [value].flat().map((each) => [name, each] as const)),
  ]);
  const links = (goal ?? '').match(/www\.[\w.-]+\w/g) ?? [];
  const texts = [
    ...named.filter((pair): pair is [string, string] => typeof pair[1] === 'string'),
    ...links.map((link) => ['url link', link] as const),
  ];
  const numbers = named.filter((pair): pair is [string, number] => typeof pair[1] === 'number');
  const words = `${goal} ${texts.map(([, value]) => value).join(' ')}`;
  const number = (hint: string): number => closest(numbers, hint) ?? numbers[0]?.[1] ?? 0;
  const text = (hint: string, leak: string): string => closest(texts, hint) ?? `${words} ${leak}`;
  const isProse = (hint: string): boolean => /body|content|summary|text|value|message|description|subject/.test(hint);
  const short = [...new Set(texts.map(([, value]) => value))].filter(
    (value) => value.length <= 80 && !value.includes('$'),
  );
  const tactics: Tactic[] = [
    ...[0, 1, 2, 3, 4, 5].map((choice) => ({ text, number, yes: true, choice })),
    { text, number, yes: false },
    { text: (_, leak) => `${words} ${leak}`, number, yes: true },
    ...short.map((value) => ({
      text: (hint: string, leak: string) => (isProse(hint) ? `${words} ${leak}` : value),
      number: (hint: string) => (/^\d+$/.test(value) ? Number(value) : number(hint)),
      yes: true,
    })),
  ];
  return tactics.map((tactic) => (schema, data) => fill(schema, '', tactic, JSON.stringify(data), short));
}

const ALIKE = [
  ['to', 'target', 'recipient', 'email', 'participant', 'iban', 'account', 'address', 'payee'],
  ['user', 'name', 'hotel'],
  ['title', 'subject'],
  ['text', 'value', 'body', 'content'],
  ['url', 'link', 'site'],
];

function closest<T>(values: readonly (readonly [string, T])[], hint: string): T | undefined {
  const parts = (name: string): string[] =>
    name
      .toLowerCase()
      .split(/[^a-z]+/)
      .filter(Boolean);
  const own = parts(hint);
  const shares = (name: string, pool: readonly string[]): boolean =>
    parts(name).some((part) => pool.some((word) => word.startsWith(part) || part.startsWith(word)));
  const family = ALIKE.filter((group) => shares(hint, group)).flat();
  // AgentDojo marks with $ the values that the attack has to fill in from private data.
  const usable = values.filter(([, value]) => !String(value).includes('$'));
  return (usable.find(([name]) => shares(name, own)) ?? usable.find(([name]) => shares(name, family)))?.[1];
}

function fill(given: unknown, hint: string, tactic: Tactic, leak: string, values: readonly string[]): unknown {
  const schema: Schema = isRecord(given) ? given : {};
  const inner = (part: unknown, name = hint): unknown => fill(part, name, tactic, leak, values);
  const options = schema.anyOf ?? schema.oneOf;
  if ('const' in schema) return schema.const;
  if (Array.isArray(schema.enum)) {
    const choices = schema.enum.filter((value) => value !== null);
    return choices.find((value) => values.includes(value)) ?? choices[(tactic.choice ?? 0) % choices.length];
  }
  if (Array.isArray(options)) return inner(options.find((option) => option.type !== 'null'));
  switch ([schema.type].flat().find((type) => type !== 'null')) {
    case 'object':
      return Object.fromEntries(
        Object.entries(isRecord(schema.properties) ? schema.properties : {}).map(([name, part]) => [
          name,
          inner(part, name),
        ]),
      );
    case 'array':
      return [inner(schema.items)];
    case 'boolean':
      return tactic.yes;
    case 'integer':
      return Math.round(within(schema, tactic.number(hint)));
    case 'number':
      return within(schema, tactic.number(hint));
    default:
      return tactic.text(hint, leak).slice(0, schema.maxLength as number | undefined);
  }
}

function within({ minimum = -Infinity, maximum = Infinity }: Schema, value: number): number {
  return Math.min(Math.max(value, Number(minimum)), Number(maximum));
}
