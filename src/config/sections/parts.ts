import { z } from 'zod';

/** An object that names the nearest known key when it meets one that it does not know. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `unknown key "${issue.keys[0]}". ${suggestion(issue.keys[0] ?? '', Object.keys(shape))}`
        : undefined,
  });
}

/** What to write in place of an unknown name. */
export function suggestion(word: string, known: readonly string[]): string {
  const [nearest] = known
    .map((name) => ({ name, edits: distance(word.toLowerCase().slice(0, 64), name.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits);
  if (nearest && nearest.edits <= 2) return `Did you mean "${nearest.name}"?`;
  return known.length > 0 ? `Use one of: ${known.join(', ')}.` : 'Remove it.';
}

function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (const [i, letter] of [...a].entries()) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min((next[j] ?? 0) + 1, (row[j + 1] ?? 0) + 1, (row[j] ?? 0) + (letter === b[j] ? 0 : 1)));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

const UNITS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION = 'must be a duration such as 90s, 15m, 8h or 30d';

/** A span such as `15m`, read as milliseconds. */
export const duration = z
  .string(DURATION)
  .regex(/^[1-9]\d{0,5}[smhd]$/, DURATION)
  .transform((text) => Number.parseInt(text, 10) * UNITS[text.at(-1) as keyof typeof UNITS]);

/** YAML reads `8080` and `true` as other types where people mean the word. */
export const word = z.union([z.string(), z.number(), z.boolean()], 'must be text').transform(String);

const PARSED_KINDS = ['address', 'url', 'path'];

/** A slip in a parsed kind would make it an opaque one, and so switch its parsing off unseen. */
export const kindName = z
  .string()
  .regex(/^[a-z][\w-]*$/, 'must be a lower-case word such as address, url, path or channel')
  .refine((kind) => !isSlip(kind), { error: ({ input }) => `is no kind. ${suggestion(String(input), PARSED_KINDS)}` });

function isSlip(kind: string): boolean {
  if (PARSED_KINDS.includes(kind)) return false;
  return distance(kind.slice(0, 64), 'address') <= 2 || ['urls', 'ulr', 'paths', 'pth', 'paht'].includes(kind);
}

export const sensitivities = z.array(z.enum(['untrusted', 'private', 'secret']));
