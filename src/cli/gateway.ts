import { setFlagsFromString } from 'node:v8';
import { type Command, InvalidArgumentError } from 'commander';
import { createGuard } from '../config/create-guard.js';
import type { Config } from '../config/load.js';
import { Gateway } from '../gateway/gateway.js';
import { report } from '../gateway/identity.js';
import { serveOverStdio } from '../gateway/stdio.js';
import { SekishoError } from '../guard/errors.js';
import { LOCAL_USER } from '../guard/guard.js';

interface Options {
  readonly config?: string;
  readonly http?: number;
  readonly bind: string;
  readonly session?: string;
}

export function define(command: Command): void {
  command
    .option('--http <port>', 'serve Streamable HTTP at /mcp on this port, in place of stdio', parsePort)
    .option('--bind <address>', 'with --http: the address to listen on', '127.0.0.1')
    .option('--session <id>', "on stdio: the host's id for this conversation")
    .action(async (options: Options) => {
      // By default the heap may grow fourfold between collections, which a process that runs for weeks should not.
      setFlagsFromString('--heap-growing-percent=30');
      const guard = await createGuard({ config: options.config });
      const { servers, file } = guard.config;
      if (Object.keys(servers).length === 0) {
        throw new SekishoError('no-servers', `${file} has no servers.`, 'List your MCP servers under "servers".');
      }
      const serve = await transportFor(guard.config, options);
      const gateway = await Gateway.start(guard);
      await new Promise((resolve, reject) => {
        for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, resolve);
        serve(gateway).then(resolve, reject);
      });
      await gateway.close();
      await guard.close();
      process.exit(0);
    });
}

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Give a port from 0 to 65535.');
  return Number(text);
}

/** Gives what serves the gateway until its host leaves. HTTP is loaded only when it is asked for. */
async function transportFor(
  config: Config,
  { http, bind, session }: Options,
): Promise<(gateway: Gateway) => Promise<void>> {
  if (http === undefined) return (gateway) => serveOverStdio(gateway, { user: LOCAL_USER, conversation: session });
  const authenticate = (await import('../gateway/http/bearer.js')).authenticator(config);
  const { serveOverHttp } = await import('../gateway/http/serve.js');
  return async (gateway) => {
    report(`The gateway is at ${await serveOverHttp(gateway, authenticate, http, bind)}`);
    await new Promise(() => undefined);
  };
}
