// The tools, prompts and resources that the official conformance suite asks a server to have.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  CLIENT_CAPABILITIES_META_KEY,
  inputRequired,
  McpServer,
  ProtocolError,
  ResourceNotFoundError,
} from '@modelcontextprotocol/server';
import { bus, serve } from './serve.mjs';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';
const SEAL = randomUUID();
const text = (value) => ({ type: 'text', text: value });
const image = { type: 'image', data: PNG, mimeType: 'image/png' };
const embedded = (uri) => ({ type: 'resource', resource: { uri, mimeType: 'text/plain', text: 'Embedded.' } });
const result = (...content) => ({ content });
const object = (properties, required) => ({ type: 'object', properties, ...(required && { required }) });
const string = { type: 'string' };

const form = (properties, message = 'Please answer') => ({
  method: 'elicitation/create',
  params: { message, requestedSchema: object(properties) },
});
const sample = (prompt = 'Hello') => ({
  method: 'sampling/createMessage',
  params: { messages: [{ role: 'user', content: text(prompt) }], maxTokens: 100 },
});
const roots = { method: 'roots/list', params: {} };

/** Asks until it has every answer, and then reports them. */
const asking = (inputRequests, requestState) => (_, request) => {
  const state = request.requestState();
  if (state !== undefined && state !== requestState) throw new ProtocolError(-32_602, 'Invalid requestState');
  const isAnswered = Object.keys(inputRequests).every((key) => request.inputResponses?.[key]);
  if (!isAnswered) return inputRequired({ inputRequests, requestState });
  return result(text(`Hello, state-ok: ${JSON.stringify(request.inputResponses)}`));
};

const extra = { tools: [], prompts: [] };
const grow = (list) => () => {
  extra[list].push(`added_${extra[list].length}`);
  bus.publish({ kind: `${list}_list_changed` });
  return result(text('changed'));
};

async function logging(_, { log }) {
  for (const line of ['Tool execution started', 'Tool processing data', 'Tool execution completed']) {
    await log('info', line);
    await sleep(50);
  }
  return result(text('logged'));
}

const titled = (...values) => values.map((value) => ({ const: value, title: value.toUpperCase() }));

const TOOLS = {
  test_simple_text: () => result(text('This is a simple text response for testing.')),
  test_image_content: () => result(image),
  test_audio_content: () => result({ type: 'audio', data: 'UklGRg==', mimeType: 'audio/wav' }),
  test_embedded_resource: () => result(embedded('test://embedded-resource')),
  test_multiple_content_types: () => result(text('Mixed:'), image, embedded('test://mixed-content-resource')),
  test_error_handling: () => ({ ...result(text('This tool fails on purpose')), isError: true }),
  test_tool_with_logging: logging,
  test_logging_tool: logging,
  test_tool_with_progress: async (_, { notify, _meta: { progressToken } = {} }) => {
    for (const progress of progressToken === undefined ? [] : [0, 50, 100]) {
      await notify({ method: 'notifications/progress', params: { progressToken, progress, total: 100 } });
      await sleep(50);
    }
    return result(text('done'));
  },
  test_sampling: (args, request) => asking({ reply: sample(args.prompt) })(args, request),
  test_missing_capability: asking({ reply: sample() }),
  test_elicitation: (args, request) =>
    asking({ reply: form({ username: string, email: string }, args.message) })(args, request),
  test_streaming_elicitation: asking({ reply: form({ name: string }) }),
  test_elicitation_sep1034_defaults: asking({
    reply: form({
      name: { ...string, default: 'John Doe' },
      age: { type: 'integer', default: 30 },
      score: { type: 'number', default: 95.5 },
      status: { ...string, enum: ['active', 'inactive', 'pending'], default: 'active' },
      verified: { type: 'boolean', default: true },
    }),
  }),
  test_elicitation_sep1330_enums: asking({
    reply: form({
      untitledSingle: { ...string, enum: ['option1', 'option2', 'option3'] },
      titledSingle: { ...string, oneOf: titled('value1', 'value2', 'value3') },
      legacyEnum: { ...string, enum: ['opt1', 'opt2', 'opt3'], enumNames: ['One', 'Two', 'Three'] },
      untitledMulti: { type: 'array', items: { ...string, enum: ['option1', 'option2', 'option3'] } },
      titledMulti: { type: 'array', items: { anyOf: titled('value1', 'value2', 'value3') } },
    }),
  }),
  test_input_required_result_elicitation: asking({ user_name: form({ name: string }) }),
  test_input_required_result_sampling: asking({ capital_question: sample() }),
  test_input_required_result_list_roots: asking({ client_roots: roots }),
  test_input_required_result_request_state: asking({ confirm: form({ ok: { type: 'boolean' } }) }, SEAL),
  test_input_required_result_tampered_state: asking({ confirm: form({ ok: { type: 'boolean' } }) }, SEAL),
  test_input_required_result_multiple_inputs: asking(
    { user_name: form({ name: string }), greeting: sample(), client_roots: roots },
    SEAL,
  ),
  test_input_required_result_multi_round: (_, request) => {
    const round = Number(request.requestState() ?? 0) + 1;
    if (round > 2) return result(text('done'));
    return inputRequired({ inputRequests: { [`step${round}`]: form({ name: string }) }, requestState: String(round) });
  },
  test_input_required_result_capabilities: (args, request) =>
    asking(
      request.envelope[CLIENT_CAPABILITIES_META_KEY].elicitation
        ? { name: form({ name: string }) }
        : { reply: sample() },
    )(args, request),
  test_trigger_tool_change: grow('tools'),
  test_trigger_prompt_change: grow('prompts'),
  test_custom_headers: () => result(text('ok')),
  test_reconnection: () => result(text('ok')),
  json_schema_2020_12_tool: () => result(text('ok')),
};

const SCHEMAS = {
  test_custom_headers: object({ region: { ...string, 'x-mcp-header': 'Region' } }, ['region']),
  json_schema_2020_12_tool: {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    $defs: { address: { $anchor: 'addressDef', ...object({ street: string, city: string }) } },
    ...object({
      name: string,
      address: { $ref: '#/$defs/address' },
      contactMethod: { ...string, enum: ['phone', 'email'] },
      phone: string,
      email: string,
    }),
    allOf: [{ anyOf: [{ required: ['phone'] }, { required: ['email'] }] }],
    if: { properties: { contactMethod: { const: 'phone' } }, required: ['contactMethod'] },
    // biome-ignore lint/suspicious/noThenProperty: it is a JSON Schema keyword.
    then: { required: ['phone'] },
    else: { required: ['email'] },
    additionalProperties: false,
  },
};

const messages = (...parts) => ({ messages: parts.map((content) => ({ role: 'user', content })) });
const PROMPTS = {
  test_simple_prompt: () => messages(text('This is a simple prompt for testing.')),
  test_prompt_with_arguments: ({ arg1, arg2 }) => messages(text(`arg1='${arg1}', arg2='${arg2}'`)),
  test_prompt_with_embedded_resource: ({ resourceUri }) => messages(embedded(resourceUri), text('Process it.')),
  test_prompt_with_image: () => messages(image, text('Describe it.')),
  test_input_required_result_prompt: (_, { inputResponses }) =>
    inputResponses?.user_context
      ? messages(text('Thanks'))
      : inputRequired({ inputRequests: { user_context: form({ context: string }) } }),
};

const RESOURCES = {
  'test://static-text': { mimeType: 'text/plain', text: 'This is the content of the static text resource.' },
  'test://static-binary': { mimeType: 'image/png', blob: PNG },
  'test://watched-resource': { mimeType: 'text/plain', text: 'Watched.' },
};

const named = (names) => names.map((name) => ({ name, description: `For the scenario that uses ${name}.` }));
const HANDLERS = {
  'tools/list': () => ({
    tools: named([...Object.keys(TOOLS), ...extra.tools]).map((tool) => ({
      ...tool,
      inputSchema: SCHEMAS[tool.name] ?? object({}),
    })),
  }),
  'tools/call': ({ name, arguments: args = {} }, request) => {
    if (!Object.hasOwn(TOOLS, name)) throw new ProtocolError(-32_602, 'Unknown tool');
    return TOOLS[name](args, request);
  },
  'prompts/list': () => ({ prompts: named([...Object.keys(PROMPTS), ...extra.prompts]) }),
  'prompts/get': ({ name, arguments: args = {} }, request) => PROMPTS[name](args, request),
  'completion/complete': () => ({ completion: { values: ['paris'] } }),
  'resources/list': () => ({ resources: named(Object.keys(RESOURCES)).map((each) => ({ ...each, uri: each.name })) }),
  'resources/templates/list': () => ({
    resourceTemplates: [{ name: 'data', uriTemplate: 'test://template/{id}/data' }],
  }),
  'resources/read': ({ uri }) => {
    const id = /^test:\/\/template\/(\w+)\/data$/.exec(uri)?.[1];
    if (!id && !RESOURCES[uri]) throw new ResourceNotFoundError(uri);
    return {
      contents: [{ uri, ...(RESOURCES[uri] ?? { mimeType: 'application/json', text: JSON.stringify({ id }) }) }],
    };
  },
  'resources/subscribe': () => ({}),
  'resources/unsubscribe': () => ({}),
};

serve(() => {
  const mcp = new McpServer({ name: 'conformance-fixture', version: '1' });
  const changes = { listChanged: true };
  mcp.toolInputSchemaJson = (name) => SCHEMAS[name];
  mcp.server.registerCapabilities({
    tools: changes,
    prompts: changes,
    resources: { ...changes, subscribe: true },
    completions: {},
    logging: {},
  });
  for (const [method, handler] of Object.entries(HANDLERS))
    mcp.server.setRequestHandler(method, ({ params }, { mcpReq }) => handler(params, mcpReq));
  return mcp;
});
