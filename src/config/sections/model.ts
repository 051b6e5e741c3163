import { z } from 'zod';
import { duration, section, word } from './parts.js';

export const modelSection = section({
  provider: z.enum(['anthropic', 'openai', 'openai-compatible']),
  name: word.describe("The model's name at its provider."),
  url: z.string().min(1).optional().describe('The base URL of the API, such as http://localhost:11434/v1.'),
  key: word.optional().describe('The API key, best given as a variable. Default: ANTHROPIC_API_KEY or OPENAI_API_KEY.'),
  timeout: duration.optional().describe('How long one answer may take. Default: 2m.'),
}).refine(
  ({ provider, url }) => provider !== 'openai-compatible' || url !== undefined,
  'needs a "url" for this provider',
);
