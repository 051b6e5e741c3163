// Writes the JSON Schema that editors use for sekisho.yaml.
import { writeFileSync } from 'node:fs';
import { z } from 'zod';
import { configSchema } from '../src/config/schema.js';

const schema = { title: 'sekisho.yaml', ...z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7' }) };
writeFileSync(process.argv[2] ?? 'sekisho.schema.json', `${JSON.stringify(schema, null, 2)}\n`);
