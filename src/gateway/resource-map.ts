import { UriTemplate } from '@modelcontextprotocol/server';
import type { Offer } from './offer.js';
import type { Upstream } from './upstream/upstream.js';

const MAX_LINKS = 10_000;

/** Which server a resource's URI belongs to. A URI is never tried on one server after another. */
export class ResourceMap {
  readonly #listed = new Map<Upstream, ReadonlySet<string>>();
  readonly #linked = new Map<string, Upstream>();

  listed(upstream: Upstream, uris: readonly string[]): void {
    this.#listed.set(upstream, new Set(uris));
  }

  /** Notes a link in one of the server's results, which need not be in its list. */
  linked(upstream: Upstream, uri: string): void {
    this.#linked.set(uri, upstream);
    if (this.#linked.size > MAX_LINKS) this.#linked.delete(this.#linked.keys().next().value ?? '');
  }

  isListed(upstream: Upstream, uri: string): boolean {
    return this.#listed.get(upstream)?.has(uri) ?? false;
  }

  isLinked(upstream: Upstream, uri: string): boolean {
    return this.#linked.get(uri) === upstream;
  }

  ownerOf(uri: string, offers: readonly Offer[]): Offer | undefined {
    return (
      offers.find(({ upstream }) => this.isListed(upstream, uri)) ??
      offers.find(({ listing }) => listing.templates.some(({ uriTemplate }) => fits(uriTemplate, uri))) ??
      offers.find(({ upstream }) => this.isLinked(upstream, uri)) ??
      (offers.length === 1 ? offers[0] : undefined)
    );
  }
}

function fits(template: string, uri: string): boolean {
  try {
    return template === uri || new UriTemplate(template).match(uri) !== null;
  } catch {
    // One server's malformed template must not hide the resources of the others.
    return false;
  }
}
