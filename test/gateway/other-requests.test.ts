import { describe, expect, test } from 'vitest';
import { ACCEPT, ERAS, mock, project } from './support.js';

/** The mock ignores the address, which only makes it look like a bridge to a remote server. */
const BRIDGE = { ...mock(), args: [...mock().args, 'https://mcp.example.com/mcp'] };
const greeting = (who: string) => ({ name: 'greet', arguments: { who } });
const typing = (value: string) =>
  ({ ref: { type: 'ref/prompt', name: 'greet' }, argument: { name: 'who', value } }) as const;

describe('text in a request that is no tool', () => {
  test.each(ERAS)('reaches a remote server only with approval (%s)', async (era) => {
    const { connect, ran, person } = project({ servers: { mock: BRIDGE } });
    const { client, call } = await connect({ era });
    await expect(client.getPrompt(greeting('secret'))).rejects.toThrow('nothing has happened');
    await expect(client.readResource({ uri: 'mock://notes/secret' })).rejects.toThrow('nothing has happened');
    expect((await client.complete(typing('secret'))).completion.values).toEqual([]);
    expect([...ran('prompts/get'), ...ran('resources/read')]).toEqual([]);
    expect(await (await person()).pending()).toHaveLength(2);

    await client.getPrompt({ name: 'greet' });
    await client.readResource({ uri: 'mock://readme' });
    await call('link', { uri: 'mock://notes/linked' });
    await client.readResource({ uri: 'mock://notes/linked' });
    await (await connect({ era, elicit: () => ACCEPT })).client.getPrompt(greeting('Ann'));
    expect([ran('prompts/get').length, ran('resources/read').length]).toEqual([2, 2]);
  });

  test('is not sent as a subscription either', async () => {
    const { client } = await project({ servers: { mock: BRIDGE } }).connect();
    await expect(client.subscribeResource({ uri: 'mock://notes/secret' })).rejects.toThrow('only if its server lists');
  });

  test('reaches a remote server from a clean session, or if its contract says that it has no effect', async () => {
    const tools = { 'mock/prompts/get': { reads: [], effect: 'none' } };
    const { client } = await project({ start: [], servers: { mock: BRIDGE }, tools }).connect();
    expect((await client.complete(typing('A'))).completion.values).toEqual(['mock']);
    expect((await client.getPrompt(greeting('Ann'))).messages).toHaveLength(1);
  });

  test('reaches a local server, unless it holds a web address', async () => {
    const { connect, ran } = project();
    const { client } = await connect();
    for (const address of ['https://example.net/?secret', 'HT\tTP:example.net', 'https%3A%2F%2Fexample.net']) {
      await expect(client.getPrompt(greeting(address))).rejects.toThrow('nothing has happened');
      await expect(client.readResource({ uri: `mock://notes/${address}` })).rejects.toThrow('nothing has happened');
    }
    await client.getPrompt(greeting('Ann'));
    expect(ran('prompts/get')).toMatchObject([{ args: { who: 'Ann' } }]);
  });
});
