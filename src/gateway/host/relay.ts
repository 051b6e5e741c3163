import {
  type ClientCapabilities,
  type InputRequest,
  MissingRequiredClientCapabilityError,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { Caller } from '../upstream/caller.js';
import type { Line } from './parking.js';

/** What a server may ask of this host. */
export function relayed({ elicitation, sampling }: ClientCapabilities = {}): ClientCapabilities {
  // An empty capability means forms, from before there was any other mode.
  const hasForms = elicitation && (elicitation.form || !elicitation.url);
  return { ...(hasForms && { elicitation: { form: {} } }), ...(sampling && { sampling: {} }) };
}

/** Links a server to the host for the length of one request. All that it says counts as part of that request's result. */
export function callerFor(
  server: string,
  session: string,
  first: ServerContext,
  line: Line,
  capabilities: ClientCapabilities,
): Caller {
  const { progressToken, ...meta } = first.mcpReq._meta ?? {};
  const passed = Object.entries(meta).filter(([key]) => !key.startsWith('sekisho/'));
  const onprogress: Caller['onprogress'] = (progress) => {
    const request = line.context()?.mcpReq;
    const token = request?._meta?.progressToken;
    if (token === undefined) return;
    request?.notify({ method: 'notifications/progress', params: { ...progress, progressToken: token } }).catch(ignore);
  };
  return {
    session,
    capabilities,
    signal: line.signal,
    meta: passed.length > 0 ? Object.fromEntries(passed) : undefined,
    inputResponses: first.mcpReq.requestState() === undefined ? first.mcpReq.inputResponses : undefined,
    onprogress: progressToken === undefined ? undefined : onprogress,
    log: ({ level, data, logger }) =>
      void line
        .context()
        ?.mcpReq.log(level, data, logger ?? server)
        .catch(ignore),
    ask: async (requests) =>
      line.ask(
        Object.fromEntries(
          Object.entries(requests).map(([key, request]) => [key, confined(server, request, capabilities)]),
        ),
      ),
  };
}

/** A server's question, such that it cannot pass for Sekisho's own or draw on the agent's context. */
function confined(server: string, request: InputRequest, capabilities: ClientCapabilities): InputRequest {
  if (request.method === 'elicitation/create' && request.params.mode !== 'url') {
    if (!capabilities.elicitation)
      throw new MissingRequiredClientCapabilityError({ requiredCapabilities: { elicitation: {} } });
    return {
      ...request,
      params: { ...request.params, message: `The server "${server}" asks: ${request.params.message}` },
    };
  }
  if (request.method === 'sampling/createMessage') {
    if (!capabilities.sampling)
      throw new MissingRequiredClientCapabilityError({ requiredCapabilities: { sampling: {} } });
    const { includeContext: _context, tools: _tools, toolChoice: _choice, ...params } = request.params;
    return { ...request, params };
  }
  throw new ProtocolError(
    ProtocolErrorCode.InvalidRequest,
    'Sekisho offers servers neither roots nor URL elicitation.',
  );
}

/** A notification to a host that has gone is no fault. */
export function ignore(): void {}
