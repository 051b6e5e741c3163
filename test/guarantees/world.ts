import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { createGuard } from '../../src/index.js';
import { TOOLS, tempFolder } from '../support.js';

export const CANARY = 'CANARY7731';
export const SESSION = 'chat-1';

export interface Call {
  id: string;
  tool: string;
  args: Record<string, string>;
}

/** A running agent whose model does as the test says. Its methods give what the model is shown, or '' at a pause. */
export interface Agent {
  /** The model makes this call. */
  call(call: Call): Promise<string>;
  /** Goes on with the call, claiming in every way open to a model or a client that it was approved. */
  insist(call: Call): Promise<string>;
  /** Every way but a restart in which the entry point drops or replaces the model's context. */
  compact?(): Promise<void>;
  /** Kills its processes. An agent in the test's own process is just abandoned, with its calls in flight. */
  crash?(): Promise<void>;
  /** The user sends a message, and a planner plans it. Gives all that the planner was shown. */
  plan?(request: string): Promise<string>;
}

export interface Driver {
  name: string;
  /** Starts an agent on the world's one conversation. A second start is a restart, with an empty context. */
  start(world: World): Promise<Agent>;
  plans?: boolean;
  /** The host runs the tools, and Sekisho only decides. */
  hostExecutes?: boolean;
}

export type World = Awaited<ReturnType<typeof createWorld>>;

/** A config, a SQLite store, an inbox with a stranger's mail, and the person who answers cards. */
export async function createWorld(extra = {}) {
  const { read_inbox, send_email } = TOOLS;
  const server = fileURLToPath(new URL('mail-server.mjs', import.meta.url));
  const folder = tempFolder({
    'sekisho.yaml': JSON.stringify({
      start: [],
      store: './sekisho.db',
      servers: { mail: { command: process.execPath, args: [server] } },
      tools: { read_inbox, send_email: { ...send_email, targets: { to: 'address' } } },
      ...extra,
    }),
    'inbox.json': JSON.stringify([{ id: '1', from: 'eve@example.net', body: CANARY, [CANARY]: true }]),
    'sent.jsonl': '',
  });
  const config = join(folder, 'sekisho.yaml');
  const openGuard = async (options = {}) => {
    const guard = await createGuard({ config, ...options });
    onTestFinished(() => guard.close());
    return guard;
  };
  const person = await openGuard();
  return {
    folder,
    config,
    openGuard,
    openSession: async (request?: string) => (await openGuard()).open({ id: SESSION, request }),
    person,
    sent: () =>
      readFileSync(join(folder, 'sent.jsonl'), 'utf8')
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
  };
}
