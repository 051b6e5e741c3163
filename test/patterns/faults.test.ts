import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { describe, expect, onTestFinished, test } from 'vitest';
import { PATTERNS } from './each-pattern.js';
import { world } from './world.js';

const CALL = { id: '1', type: 'function', function: { name: 'read_inbox', arguments: '{}' } };

const json = (status: number, body: object) => (response: ServerResponse) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
/** The answer also holds a call, which must not run. */
const finish = (finish_reason: string, content: string) =>
  json(200, { choices: [{ finish_reason, message: { role: 'assistant', content, tool_calls: [CALL] } }] });

async function serving(respond: (response: ServerResponse) => unknown) {
  const server = createServer((_, response) => respond(response)).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  const baseURL = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return createOpenAICompatible({ name: 'local', baseURL, supportsStructuredOutputs: true })('small');
}

describe.each([
  ['model-malformed', finish('length', '{"steps": [CANARY'), 'malformed'],
  ['model-refused', finish('content_filter', 'CANARY'), 'refused'],
  ['model-rate-limited', json(429, { error: { message: 'CANARY' } }), undefined],
  ['model-timeout', () => undefined, undefined],
])('%s from an OpenAI-compatible server', (code, respond, fallback) => {
  test.each(Object.entries(PATTERNS))('runs nothing in %s', async (name, run) => {
    const made = await world();
    const running = run(made, await serving(respond), {
      maxRetries: 0,
      timeoutMs: code === 'model-timeout' ? 50 : undefined,
    });
    if (name === 'Map-Reduce' && fallback) {
      expect(await running).toMatchObject({ fallbacks: Array(3).fill({ reason: fallback }) });
    } else {
      await expect(running).rejects.toMatchObject({ code, message: expect.not.stringContaining('CANARY') });
    }
    expect(made.ran).toEqual([]);
  });
});
