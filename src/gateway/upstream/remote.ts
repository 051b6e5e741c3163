import {
  type FetchLike,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import type { Launch } from './launch.js';
import { storedLogin } from './logins.js';
import { lostReply, tooLarge } from './lost.js';

/** Reaches a server by its URL. A request whose stream ends with no reply fails at once, and alone. */
export function remoteTransport(launch: Launch): Transport {
  const { type, headers, maxBytes } = launch;
  const url = new URL(launch.url ?? '');
  let cut = false;
  const options = {
    requestInit: { headers },
    authProvider: Object.keys(headers ?? {}).some((name) => /^authorization$/i.test(name))
      ? undefined
      : storedLogin(launch),
    fetch: limitedFetch(maxBytes, () => {
      cut = true;
    }),
  };
  if (type === 'sse') return new SSEClientTransport(url, options);
  const transport: Transport = new StreamableHTTPClientTransport(url, options);
  const send = transport.send.bind(transport);
  transport.send = (message, sending) => {
    if (!('method' in message && 'id' in message)) return send(message, sending);
    // The client drops this reply if the real one came first.
    const onRequestStreamEnd = (): void => {
      transport.onmessage?.(lostReply(message.id, cut ? tooLarge(maxBytes) : 'the connection was lost'));
      cut = false;
    };
    return send(message, { onRequestStreamEnd, ...sending });
  };
  return transport;
}

/** Breaks off a body, or one line of an event stream, that grows past the limit. */
function limitedFetch(maxBytes: number, onCut: () => void): FetchLike {
  return async (url, init) => {
    const response = await fetch(url, init);
    if (!response.ok || !response.body) return response;
    const isStream = response.headers.get('content-type')?.startsWith('text/event-stream');
    let size = 0;
    const limit = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        const lineStart = isStream ? chunk.lastIndexOf(0x0a) + 1 : 0;
        size = lineStart > 0 ? chunk.length - lineStart : size + chunk.length;
        if (size <= maxBytes) return controller.enqueue(chunk);
        if (isStream) onCut();
        controller.error(new Error(tooLarge(maxBytes)));
      },
    });
    return new Response(response.body.pipeThrough(limit), response);
  };
}
