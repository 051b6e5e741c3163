import { isRecord } from '../../targets/fields.js';
import { Fault } from '../faults.js';
import { askText, jsonAnswer, ModelError, type ModelOptions, unfenced } from '../model.js';
import { NOT_FOUND, readerPrompt } from '../prompts.js';
import type { Entry } from './journal.js';
import type { Reader } from './types.js';

const TRIES = 2;

/** Keywords that would run a program's own pattern, or a slow one, on the host's backtracking engine. */
const UNCHECKED = new Set(['pattern', 'format']);

/** The part of a program's schema that an answer is checked against. */
export function checkedSchema(schema: unknown): object {
  const refuse = (note: string): never => {
    throw new Fault('bad-value', undefined, { note });
  };
  if (!isRecord(schema)) refuse('The second argument of extract must be a JSON Schema.');
  return JSON.parse(JSON.stringify(schema), (key, value) => {
    if (/^(\$(recursive|dynamic)?ref|patternProperties)$/i.test(key))
      refuse('A schema for extract can have no $ref or patternProperties.');
    return UNCHECKED.has(key) && typeof value === 'string' ? undefined : value;
  });
}

/** The reader sees hostile text, so it gets a model and no tools. Throws a `ModelError` if that cannot be reached. */
export async function read(
  reader: Reader,
  asked: { readonly data: unknown; readonly schema: object; readonly instruction: string },
  options: ModelOptions,
): Promise<Pick<Entry, 'value' | 'fault'>> {
  const prompt = { ...readerPrompt(asked.data, asked.schema, asked.instruction), ...asked };
  for (let tried = 0; tried < TRIES; tried++) {
    try {
      const text = await askText(reader, prompt, options);
      const isMissing = [NOT_FOUND, `"${NOT_FOUND}"`].includes(unfenced(text));
      return isMissing ? { fault: 'not-found' } : { value: jsonAnswer(text, checkedSchema(asked.schema)) };
    } catch (error) {
      if (!(error instanceof ModelError && (error.code === 'model-malformed' || error.code === 'model-refused')))
        throw error;
    }
  }
  return { fault: 'bad-answer' };
}
