import { z } from 'zod';
import { section } from './parts.js';

export const consoleSection = section({
  port: z.int().min(1).max(65_535).default(7477).describe('The port of the console. No tool may reach it.'),
});
