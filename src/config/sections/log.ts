import { duration, section } from './parts.js';

export const logSection = section({
  retention: duration.optional().describe('How long entries are kept. Default: for ever.'),
});
