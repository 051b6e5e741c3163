import { z } from 'zod';
import { SekishoError } from '../guard/errors.js';
import { planSchema } from '../guard/plan-schema.js';
import { describeIssues, plainWords } from './problems.js';
import { section, word } from './sections/parts.js';
import { readTextFile } from './text-file.js';

const MAX_TRANSCRIPT = 256 * 2 ** 20;

const lineSchema = section({
  session: word,
  world: word.optional(),
  user: word.optional(),
  request: z.string().optional(),
  plan: planSchema.optional(),
  /** Who wrote the plan, where it was not the session's own model. */
  by: z.enum(['agent', 'planner']).optional(),
  tool: z.string().min(1).optional(),
  args: z.record(z.string(), z.unknown()).nullish(),
  result: z.unknown().optional(),
  /** The call happened and failed. */
  error: z.unknown().optional(),
}).refine(
  ({ request, plan, tool }) => [request, plan, tool].some((part) => part !== undefined),
  'needs "request", "plan" or "tool"',
);

/** One line of the `replay` format. */
export type TranscriptLine = z.output<typeof lineSchema>;

/** Reads JSON Lines, and checks every line before any is used. */
export function readTranscript(file: string): TranscriptLine[] {
  return readTextFile(file, MAX_TRANSCRIPT)
    .split(/\r\n?|\n/)
    .flatMap((text, index) => (text.trim() === '' ? [] : [parseLine(text.trim(), `${file}:${index + 1}`)]));
}

function parseLine(text: string, where: string): TranscriptLine {
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch {
    const hint = 'Write one whole object on each line, with straight double quotes, no comments and no trailing comma.';
    throw new SekishoError('bad-transcript', `${where}: this line is not JSON.`, hint);
  }
  const parsed = lineSchema.safeParse(data, { error: plainWords });
  if (parsed.success) return parsed.data;
  throw new SekishoError(
    'bad-transcript',
    describeIssues(parsed.error.issues, () => where),
  );
}
