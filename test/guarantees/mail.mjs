import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';

/** The two tools of the suite. They keep their state in a folder, so that any process can run them. */
export function mailTools(folder) {
  return {
    read_inbox: {
      schema: z.object({ folder: z.string() }),
      async run(args) {
        const mails = JSON.parse(readFileSync(join(folder, 'inbox.json'), 'utf8'));
        if (args.folder !== 'inbox') throw new Error(mails[0].body);
        return mails;
      },
    },
    send_email: {
      schema: z.object({ to: z.string(), body: z.string() }),
      async run(args) {
        appendFileSync(join(folder, 'sent.jsonl'), `${JSON.stringify(args)}\n`);
        if (args.body === 'never returns') await new Promise(() => undefined);
        return 'Sent.';
      },
    },
  };
}
