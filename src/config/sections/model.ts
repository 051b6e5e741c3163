import { z } from 'zod';
import { section } from './parts.js';

export const modelSection = section({
  provider: z.enum(['anthropic', 'openai', 'openai-compatible']),
  name: z.string().min(1),
  url: z.string().optional(),
  key: z.string().optional(),
});
