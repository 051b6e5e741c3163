import {
  Client,
  type Prompt,
  ProtocolError,
  type ResourceTemplateType,
  SdkHttpError,
  type ServerCapabilities,
  type Tool,
} from '@modelcontextprotocol/client';
import { IDENTITY } from '../identity.js';
import { childTransport } from './child.js';
import type { Launch } from './launch.js';
import { LOST } from './lost.js';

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
  const attempt = async (mode: 'legacy' | 'auto' | { pin: string }, type = launch.type): Promise<Client> => {
    const client = new Client(IDENTITY, {
      // Roots are not offered: the config alone says which folders a server gets.
      capabilities: { elicitation: { form: {} }, sampling: {} },
      versionNegotiation: { mode },
      inputRequired: { autoFulfill: false },
      listMaxPages: MAX_PAGES,
      logger: {},
    });
    prepare(client);
    const transport = launch.url
      ? (await import('./remote.js')).remoteTransport({ ...launch, type })
      : await childTransport(launch);
    await client.connect(transport);
    return client;
  };
  if (launch.type === 'sse') return attempt('legacy');
  if (launch.url) {
    // The specification's way to tell a server that has only the HTTP+SSE transport of 2024.
    return attempt('auto').catch((error) => {
      if (launch.type || !(error instanceof SdkHttpError) || ![400, 404, 405].includes(error.status)) throw error;
      return attempt('legacy', 'sse').catch(() => Promise.reject(error));
    });
  }
  // Older servers may hang or exit on a probe, whereas a newer one answers the older handshake with an error.
  return attempt('legacy').catch((error) => {
    if (!(error instanceof ProtocolError)) throw error;
    return attempt({ pin: '2026-07-28' }).catch(() => Promise.reject(error));
  });
}

export async function listingOf(client: Client): Promise<Listing> {
  const fresh = { cacheMode: 'bypass' } as const;
  const [tools, prompts, templates] = await Promise.all([
    client.listTools(undefined, fresh).then(({ tools }) => tools),
    client.listPrompts(undefined, fresh).then(({ prompts }) => prompts, noneIfRefused),
    client.listResourceTemplates(undefined, fresh).then(({ resourceTemplates }) => resourceTemplates, noneIfRefused),
  ]);
  const capabilities = client.getServerCapabilities() ?? {};
  return { capabilities, instructions: client.getInstructions(), tools, prompts, templates };
}

/** Many servers declare a capability and implement only part of it. Their tools still work. */
function noneIfRefused(error: unknown): never[] {
  if (error instanceof ProtocolError && error.code !== LOST) return [];
  throw error;
}
