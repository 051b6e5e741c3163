import { isSpecType } from '@modelcontextprotocol/server';
import type { Gateway } from '../gateway.js';
import type { Connection } from '../host/connection.js';
import { ignore } from '../host/relay.js';
import { methodCall } from './reading.js';
import { contractFor, ownerOf } from './resources.js';
import { invalid } from './results.js';

/** The resources that one host watches. */
export class Watching {
  readonly #releases = new Map<string, Promise<() => void>>();

  constructor(
    private readonly gateway: Gateway,
    private readonly user: string,
  ) {}

  has(uri: string): boolean {
    return this.#releases.has(uri);
  }

  async add(uri: string): Promise<void> {
    const watch = this.#releases.get(uri) ?? this.#watch(uri);
    this.#releases.set(uri, watch);
    await watch.catch((error) => {
      this.#releases.delete(uri);
      throw error;
    });
  }

  /** From 2026-07-28 the SDK answers a subscription by itself, so the servers learn of it from a look at the message. */
  notice(message: unknown): boolean {
    const isListen = (message as { method?: unknown } | undefined)?.method === 'subscriptions/listen';
    if (!isListen || !isSpecType.SubscriptionsListenRequest(message)) return false;
    for (const uri of message.params.notifications.resourceSubscriptions ?? []) this.add(uri).catch(ignore);
    return true;
  }

  delete(uri: string): void {
    this.#releases.get(uri)?.then((release) => release(), ignore);
    this.#releases.delete(uri);
  }

  clear(): void {
    for (const uri of this.#releases.keys()) this.delete(uri);
  }

  async #watch(uri: string): Promise<() => void> {
    const offer = await ownerOf(this.gateway, this.user, uri);
    const { rules } = this.gateway.guard;
    const read = methodCall(rules, offer.upstream.launch, 'resources/read', {}, contractFor(this.gateway, offer, uri));
    if (read.contract.effect !== 'none') throw invalid('This resource can be watched only if its server lists it.');
    const subscriptions =
      offer.listing.capabilities.resources?.subscribe && this.gateway.subscriptions.get(offer.upstream);
    if (!subscriptions) throw invalid('The server of this resource takes no subscriptions.');
    // The server's own words would reach the host unlabelled.
    return subscriptions.watch(uri).catch(() => Promise.reject(invalid('The server did not take the subscription.')));
  }
}

/** Passes changes on to a host that stays connected, until it leaves. */
export function serveChanges({ gateway, server }: Connection, watching: Watching): void {
  const { prompts, resources } = server.getCapabilities();
  if (resources) {
    server.setRequestHandler('resources/subscribe', ({ params }) => watching.add(params.uri).then(() => ({})));
    server.setRequestHandler('resources/unsubscribe', ({ params }) => {
      watching.delete(params.uri);
      return {};
    });
  }
  const stop = gateway.events.subscribe((event) => {
    if (event.kind === 'tools_list_changed') server.sendToolListChanged().catch(ignore);
    else if (event.kind === 'prompts_list_changed' && prompts) server.sendPromptListChanged().catch(ignore);
    else if (event.kind === 'resources_list_changed' && resources) server.sendResourceListChanged().catch(ignore);
    else if (event.kind === 'resource_updated' && watching.has(event.uri))
      server.sendResourceUpdated({ uri: event.uri }).catch(ignore);
  });
  server.onclose = () => {
    stop();
    watching.clear();
  };
}
