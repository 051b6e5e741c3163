import {
  Client,
  type Prompt,
  ProtocolError,
  ProtocolErrorCode,
  type ResourceTemplateType,
  type ServerCapabilities,
  type Tool,
} from '@modelcontextprotocol/client';
import { IDENTITY } from '../identity.js';
import { childTransport } from './child.js';
import type { Launch } from './launch.js';

/** All that a server says about itself. */
export interface Listing {
  readonly capabilities: ServerCapabilities;
  readonly instructions?: string;
  readonly tools: readonly Tool[];
  readonly prompts: readonly Prompt[];
  readonly templates: readonly ResourceTemplateType[];
}

const MAX_PAGES = 1000;

/** Connects in whichever protocol era the server speaks. `prepare` sets the handlers of each client that is tried. */
export async function connect(launch: Launch, prepare: (client: Client) => void): Promise<Client> {
  const attempt = async (mode: 'legacy' | 'auto' | { pin: string }): Promise<Client> => {
    const client = new Client(IDENTITY, {
      // Roots are not offered: the config alone says which folders a server gets.
      capabilities: { elicitation: { form: {} }, sampling: {} },
      versionNegotiation: { mode },
      inputRequired: { autoFulfill: false },
      listMaxPages: MAX_PAGES,
      logger: {},
    });
    prepare(client);
    const transport = launch.url ? (await import('./remote.js')).remoteTransport(launch) : await childTransport(launch);
    await client.connect(transport);
    return client;
  };
  if (launch.url) return attempt(launch.type === 'sse' ? 'legacy' : 'auto');
  // Older servers may hang or exit on a probe, whereas a newer one answers the older handshake with an error.
  return attempt('legacy').catch((error) => {
    if (!(error instanceof ProtocolError)) throw error;
    return attempt({ pin: '2026-07-28' }).catch(() => Promise.reject(error));
  });
}

export async function listingOf(client: Client): Promise<Listing> {
  const fresh = { cacheMode: 'bypass' } as const;
  const [tools, prompts, templates] = await Promise.all([
    client.listTools(undefined, fresh).then(({ tools }) => tools, noneIfUnknown),
    client.listPrompts(undefined, fresh).then(({ prompts }) => prompts, noneIfUnknown),
    client.listResourceTemplates(undefined, fresh).then(({ resourceTemplates }) => resourceTemplates, noneIfUnknown),
  ]);
  const capabilities = client.getServerCapabilities() ?? {};
  return { capabilities, instructions: client.getInstructions(), tools, prompts, templates };
}

/** Many servers declare a capability and implement only part of it. */
export function noneIfUnknown(error: unknown): never[] {
  if (error instanceof ProtocolError && error.code === ProtocolErrorCode.MethodNotFound) return [];
  throw error;
}
