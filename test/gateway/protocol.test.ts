import { describe, expect, test } from 'vitest';
import { ACCEPT, ERAS, eventually, listening, MOCK, mock, overHttp, project } from './support.js';

const FORM = {
  method: 'elicitation/create',
  params: { message: 'Sekisho: allow?', requestedSchema: { type: 'object', properties: {} } },
};
const SAMPLE = {
  method: 'sampling/createMessage',
  params: { messages: [], maxTokens: 1, includeContext: 'allServers' },
};

const MIXES = ERAS.flatMap((host) =>
  ERAS.flatMap((server) => ['stdio', 'http'].map((wire) => ({ host, server, wire }))),
);

describe.each(MIXES)('a $host host and a $server server over $wire', ({ host, server, wire }) => {
  test('pass on calls, progress, logs, cancellation, questions, prompts, resources and changes', async () => {
    const { connect, listen, configure, folder, ran, define } = project({ servers: { mock: mock(server) } });
    const sampled: any[] = [];
    const options = {
      era: host,
      elicit: () => ACCEPT,
      sample: (params: any) =>
        sampled.push(params) && { role: 'assistant', model: 'm', content: { type: 'text', text: 'Hi' } },
    };
    define({
      tools: {
        echo: {
          annotations: { title: 'Echo' },
          inputSchema: { $schema: 'http://json-schema.org/draft-07/schema#', type: 'object' },
        },
      },
    });
    if (wire === 'http') {
      const { url } = await listening([MOCK, 'http', server], { cwd: folder, env: { EXPECTED_TOKEN: 'upstream' } });
      configure({ servers: { mock: { type: 'http', url, headers: { Authorization: 'Bearer ${MOCK_TOKEN}' } } } });
    }
    const { client, call, heard, prompts } =
      wire === 'http'
        ? await overHttp((await listen({ SEKISHO_TOKEN: 't', MOCK_TOKEN: 'upstream' })).url, 't', options)
        : await connect(options);
    expect(client.getProtocolEra()).toBe(host);
    expect(client.getInstructions()).toContain('Be brief.');
    expect((await client.listTools()).tools).toContainEqual(
      expect.objectContaining({ name: 'echo', annotations: { title: 'Echo' } }),
    );
    expect((await call('echo', { value: 'こんにちは' })).text).toBe('こんにちは');
    await expect(call('missing')).rejects.toMatchObject({ code: -32_602 });
    await expect(client.listTools({ cursor: 'made up' })).rejects.toMatchObject({ code: -32_602 });

    const progress: unknown[] = [];
    await call(
      'work',
      {},
      { onprogress: (step: unknown) => progress.push(step), _meta: { 'io.modelcontextprotocol/logLevel': 'info' } },
    );
    expect(progress).toEqual([{ progress: 1, total: 2, message: 'half' }]);
    expect(heard('message')).toMatchObject([{ params: { data: 'working' } }]);

    const cancel = new AbortController();
    call('hang', {}, { signal: cancel.signal }).catch(() => undefined);
    await eventually(() => ran('hang')).toHaveLength(1);
    cancel.abort();
    await eventually(() => ran('cancelled')).toHaveLength(1);

    expect((await call('ask', { request: FORM })).text).toContain('accept');
    expect(prompts).toMatchObject([{ message: 'The server "mock" asks: Sekisho: allow?' }]);
    expect((await call('ask', { request: SAMPLE })).text).toContain('Hi');
    expect(sampled[0]).not.toHaveProperty('includeContext');

    expect(JSON.stringify(await client.getPrompt({ name: 'greet', arguments: { who: 'Ann' } }))).toContain(
      'greets Ann',
    );
    const uri = 'mock://readme';
    expect(await client.readResource({ uri })).toMatchObject({ contents: [{ text: 'from mock' }] });
    await client.readResource({ uri });
    expect(ran('resources/read')).toHaveLength(2);

    if (host === 'modern') await client.listen({ resourceSubscriptions: [uri], resourcesListChanged: true });
    else await client.subscribeResource({ uri });
    for (const [kind, method] of [
      ['resource_updated', 'resources/updated'],
      ['resources_list_changed', 'resources/list_changed'],
    ]) {
      await eventually(async () => {
        await call('notify', { kind, ...(kind === 'resource_updated' && { uri }) });
        return heard(method!).length;
      }).toBeGreaterThan(0);
    }
  });
});

test('a question costs no second approval, and a server cannot ask for roots', async () => {
  const { call, prompts } = await project({ servers: { mock: mock('modern') }, tools: {} }).connect({
    era: 'modern',
    elicit: () => ACCEPT,
  });
  expect((await call('ask', { request: FORM })).verdict).toBe('allow');
  expect(prompts.map(({ message }) => message.split(/[:"]/)[0])).toEqual(['Sekisho', 'The server ']);
  await expect(call('ask', { request: { method: 'roots/list' } })).rejects.toThrow('roots');
});

test('colliding tools and prompts get valid names that stay the same while a server is down', async () => {
  const long = `${'team: '.repeat(12)}b`;
  const [a, b] = [mock('legacy', { MOCK_NAME: 'a' }), mock('legacy', { MOCK_NAME: 'b' })];
  const { connect, configure, define, ran } = project({ servers: { a, [long]: b } });
  define({ tools: { declare_plan: {} } });
  const { client, call, names } = await connect();
  const all = await names();
  expect(all.filter((name) => !/^[\w-]{1,64}$/.test(name))).toEqual([]);
  expect(new Set(all).size).toBe(all.length);
  expect(all).toEqual(expect.arrayContaining(['a__read_crm', 'a__declare_plan', 'declare_plan']));
  const other = all[all.findLastIndex((name) => name.startsWith('a__')) + 2]!;
  await call(other);
  expect(ran('read_crm')).toMatchObject([{ server: 'b' }]);
  const { prompts } = await client.listPrompts();
  expect(JSON.stringify(await client.getPrompt({ name: prompts[1]!.name }))).toContain('b greets');

  expect(await client.readResource({ uri: 'b://notes/7' })).toMatchObject({ contents: [{ text: 'from b' }] });
  await expect(client.readResource({ uri: 'other://thing' })).rejects.toThrow(/not found/i);
  await call('a__link', { uri: 'other://thing' });
  await client.readResource({ uri: 'other://thing' });
  expect(ran('resources/read').map(({ server }) => server)).toEqual(['b', 'a']);

  configure({ servers: { a, [long]: { command: 'no-such-command' } } });
  const second = await connect();
  expect(await second.names()).toContain('a__read_crm');
  expect((await second.call(other)).text).toContain('not available');
});

test.each(['sse', undefined])('a server with only the HTTP+SSE transport works with the type %s', async (type) => {
  const { connect, configure, folder } = project();
  configure({ servers: { mock: { type, url: (await listening([MOCK, 'http', 'sse'], { cwd: folder })).url } } });
  expect((await (await connect()).call('echo', { value: 'old' })).text).toBe('old');
});

test('an id that parsing has rounded is refused, and other large numbers pass', async () => {
  const { call } = await project().connect();
  expect((await call('echo', { value: [{ id: 2 ** 60 }] })).rule).toBe('schema');
  expect((await call('echo', { value: 6.02e23 })).text).toBe('6.02e+23');
});
