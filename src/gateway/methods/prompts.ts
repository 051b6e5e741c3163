import type { CompleteResult, Prompt } from '@modelcontextprotocol/server';
import type { Session } from '../../guard/session.js';
import type { Gateway } from '../gateway.js';
import type { Connection } from '../host/connection.js';
import type { Offer } from '../offer.js';
import { observe } from './reading.js';
import { ownerOf } from './resources.js';
import { invalid, passedOn, rejectCursor } from './results.js';

const NO_COMPLETION: CompleteResult = { completion: { values: [] } };

interface Offered {
  readonly name: string;
  readonly prompt: Prompt;
  readonly offer: Offer;
}

export function servePrompts(connection: Connection): void {
  const { gateway, server } = connection;

  server.setRequestHandler('prompts/list', async ({ params }, ctx) => {
    rejectCursor(params);
    const prompts = await visiblePrompts(gateway, await connection.session(ctx), await gateway.freshOffers());
    return { prompts: prompts.map(({ name, prompt }) => ({ ...prompt, name })) };
  });

  server.setRequestHandler('prompts/get', ({ params: { name, arguments: args } }, ctx) =>
    connection.serve(ctx, { name, args }, async ({ session, caller }) => {
      const { prompt, offer } = await findPrompt(gateway, session, name);
      const { upstream } = offer;
      // First, because its progress, questions and errors are the server's words too.
      await observe(session, upstream.name, 'prompts/get');
      const params = { name: prompt.name, arguments: args };
      return passedOn(
        await upstream.request(
          (client, extra, options) => client.getPrompt({ ...params, ...extra }, options),
          caller(upstream.name),
        ),
      );
    }),
  );
}

export function serveCompletions(connection: Connection): void {
  const { gateway, server } = connection;

  server.setRequestHandler('completion/complete', async ({ params: { ref, argument, context } }, ctx) => {
    const session = await connection.session(ctx);
    const found = ref.type === 'ref/prompt' ? await findPrompt(gateway, session, ref.name) : undefined;
    const offer = ref.type === 'ref/prompt' ? found?.offer : await ownerOf(gateway, session.user, ref.uri);
    if (!offer?.listing.capabilities.completions) return NO_COMPLETION;
    await observe(session, offer.upstream.name, 'completion/complete');
    const params = { ref: found ? { ...ref, name: found.prompt.name } : ref, argument, context };
    const caller = { session: session.id, signal: ctx.mcpReq.signal };
    return passedOn(
      await offer.upstream.request(
        (client, extra, options) => client.complete({ ...params, ...extra }, options),
        caller,
      ),
    );
  });
}

async function visiblePrompts(gateway: Gateway, session: Session, offers: readonly Offer[]): Promise<Offered[]> {
  const visible: Offered[] = [];
  for (const offer of offers) {
    if (offer.prompts.size === 0 || !gateway.permits(session.user, offer.upstream.name, 'prompts/get')) continue;
    const isShown = await gateway.screen.filter(session, offer);
    for (const [name, prompt] of offer.prompts)
      if (isShown(`prompt ${prompt.name}`)) visible.push({ name, prompt, offer });
  }
  return visible;
}

async function findPrompt(gateway: Gateway, session: Session, name: string): Promise<Offered> {
  const offers = (await gateway.offers()).filter(({ prompts }) => prompts.has(name));
  const found = (await visiblePrompts(gateway, session, offers)).find((each) => each.name === name);
  if (!found) throw invalid(`Unknown prompt: ${name.slice(0, 128)}`);
  return found;
}
