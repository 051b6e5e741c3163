import {
  ProtocolError,
  ProtocolErrorCode,
  type ReadResourceResult,
  type Resource,
  ResourceNotFoundError,
  type ResourceTemplateType,
} from '@modelcontextprotocol/server';
import type { VaryingContract } from '../../guard/variants.js';
import { NO_CONTRACT } from '../../kernel/contract.js';
import type { Gateway } from '../gateway.js';
import type { Connection, Turn } from '../host/connection.js';
import type { Offer } from '../offer.js';
import { observe, writtenContract } from './reading.js';
import { passedOn, refusalMessage, rejectCursor } from './results.js';

const READ = 'resources/read';
const MAX_URI = 8192;
const LIST_TIMEOUT_MS = 20_000;

export function serveResources(connection: Connection): void {
  const { gateway, server } = connection;

  server.setRequestHandler('resources/list', async ({ params }, ctx) => {
    rejectCursor(params);
    const session = await connection.session(ctx);
    const offers = withResources(gateway, session.user, await gateway.freshOffers());
    const lists = await Promise.all(offers.map((offer) => listOf(gateway, offer)));
    // The names of resources are data, such as the titles of shared files, so they are labelled and not pinned.
    for (const [index, { upstream }] of offers.entries())
      if (lists[index]?.length) await observe(session, upstream.name, 'resources/list');
    const byUri = new Map<string, Resource>();
    for (const resource of lists.flat()) if (!byUri.has(resource.uri)) byUri.set(resource.uri, resource);
    return { resources: [...byUri.values()] };
  });

  server.setRequestHandler('resources/templates/list', async ({ params }, ctx) => {
    rejectCursor(params);
    const session = await connection.session(ctx);
    const resourceTemplates: ResourceTemplateType[] = [];
    for (const offer of withResources(gateway, session.user, await gateway.freshOffers())) {
      const isShown = await gateway.screen.filter(session, offer);
      resourceTemplates.push(
        ...offer.listing.templates.filter(({ uriTemplate }) => isShown(`template ${uriTemplate}`)),
      );
    }
    return { resourceTemplates };
  });

  server.setRequestHandler(READ, ({ params: { uri } }, ctx) =>
    connection.serve(ctx, { name: uri }, (turn) => read(gateway, turn, uri)),
  );
}

/** The server that has this resource, among those that the user may reach. */
export async function ownerOf(gateway: Gateway, user: string, uri: string): Promise<Offer> {
  if (uri.length > MAX_URI)
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, `A URI may have at most ${MAX_URI} characters.`);
  const offers = withResources(gateway, user, await gateway.offers());
  if (!gateway.resources.ownerOf(uri, offers)) await Promise.all(offers.map((offer) => listOf(gateway, offer)));
  const owner = gateway.resources.ownerOf(uri, offers);
  if (!owner) throw new ResourceNotFoundError(uri);
  return owner;
}

/** Whether the server may reach out to this URI, which then leaves the machine as a fetch does. */
export function isFetch(gateway: Gateway, { upstream }: Offer, uri: string): boolean {
  return (
    URL.canParse(uri) &&
    /^(?:https?|wss?|ftp):$/.test(new URL(uri).protocol) &&
    !gateway.resources.isListed(upstream, uri)
  );
}

async function read(gateway: Gateway, { session, asking, caller }: Turn, uri: string): Promise<ReadResourceResult> {
  const offer = await ownerOf(gateway, session.user, uri);
  const { upstream } = offer;
  await upstream.ready();
  if (isFetch(gateway, offer, uri)) await listOf(gateway, offer);
  const contract = { ...contractFor(gateway, offer, uri), ...writtenContract(session.rules, upstream.name, READ) };
  const outcome = await session.run(
    { tool: READ, server: upstream.name, args: { uri }, contract, cwd: upstream.launch.cwd },
    () =>
      upstream.request(
        (client, extra, options) => client.request({ method: READ, params: { uri, ...extra } }, options),
        caller(upstream.name),
      ),
    asking,
  );
  if (outcome.status === 'refused')
    throw new ProtocolError(ProtocolErrorCode.InvalidRequest, refusalMessage(gateway.guard.config, outcome));
  if (!outcome.value) throw 'error' in outcome && outcome.error;
  return passedOn(outcome.value);
}

function contractFor(gateway: Gateway, offer: Offer, uri: string): VaryingContract {
  const { reads } = NO_CONTRACT;
  if (isFetch(gateway, offer, uri)) return { reads, effect: 'fetch', targets: { uri: 'url' } };
  const isLocalFile = offer.upstream.launch.url === undefined && URL.canParse(uri) && new URL(uri).protocol === 'file:';
  return { reads, effect: 'none', ...(isLocalFile && { targets: { uri: 'path' } }) };
}

function withResources(gateway: Gateway, user: string, offers: readonly Offer[]): Offer[] {
  return offers.filter(
    ({ listing, upstream }) => listing.capabilities.resources && gateway.permits(user, upstream.name, READ),
  );
}

/** A server that cannot list has no resources for now, and hides none of the others'. */
async function listOf(gateway: Gateway, { upstream }: Offer): Promise<Resource[]> {
  const options = { cacheMode: 'bypass', signal: AbortSignal.timeout(LIST_TIMEOUT_MS) } as const;
  const listed = await upstream.client?.listResources(undefined, options).catch(() => undefined);
  if (listed)
    gateway.resources.listed(
      upstream,
      listed.resources.map(({ uri }) => uri),
    );
  return listed?.resources ?? [];
}
