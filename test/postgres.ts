import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { freePort } from './free-port.js';

// It imports nothing from Vitest, so that benchmarks can use it too.

const GIVEN = process.env.SEKISHO_TEST_POSTGRES;
const DEBIAN = '/usr/lib/postgresql';
const BIN = [
  ...(process.env.PATH ?? '').split(delimiter),
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, 'bin')) : []),
].find((folder) => existsSync(join(folder, 'initdb')) && existsSync(join(folder, 'postgres')));

/** Use as `describe.skipIf(!hasPostgres)`. */
export const hasPostgres = Boolean(GIVEN || BIN);

if (!hasPostgres) {
  const why = 'no Postgres was found. Install it, or set SEKISHO_TEST_POSTGRES to the URL of a database for tests.';
  if (process.env.CI) throw new Error(`CI must test on Postgres, but ${why}`);
  console.warn(`Skipping the Postgres tests: ${why}`);
}

export interface Postgres {
  /** The URL of a new, empty store. */
  fresh(): Promise<string>;
  /** Removes every store that it made, and ends the server if it started one. */
  stop(): Promise<void>;
}

export async function sql(url: string, text: string): Promise<any[]> {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

/** Uses the server in SEKISHO_TEST_POSTGRES, or else starts a private one on loopback. Each store is a schema. */
export async function startPostgres(): Promise<Postgres> {
  const server = GIVEN ? { url: GIVEN, stop: async () => {} } : await startCluster();
  const schemas: string[] = [];
  return {
    async fresh() {
      const schema = `sekisho_test_${randomBytes(6).toString('hex')}`;
      await sql(server.url, `CREATE SCHEMA ${schema}`);
      schemas.push(schema);
      const url = new URL(server.url);
      url.searchParams.set('options', `-csearch_path=${schema}`);
      return url.href;
    },
    async stop() {
      if (GIVEN) for (const schema of schemas) await sql(GIVEN, `DROP SCHEMA ${schema} CASCADE`);
      await server.stop();
    },
  };
}

async function startCluster() {
  const folder = mkdtempSync(join(tmpdir(), 'sekisho-postgres-'));
  // Postgres refuses to run as root.
  const idOf = (flag: string) => Number(execFileSync('id', [flag, 'nobody']));
  const as = process.getuid?.() === 0 ? { uid: idOf('-u'), gid: idOf('-g') } : undefined;
  const [data, passwordFile, password] = [
    join(folder, 'data'),
    join(folder, 'password'),
    randomBytes(12).toString('hex'),
  ];
  writeFileSync(passwordFile, password);
  if (as) for (const path of [folder, passwordFile]) chownSync(path, as.uid, as.gid);
  const options = { ...as, cwd: folder };
  const setup = ['-U', 'sekisho', '-A', 'md5', '--pwfile', passwordFile, '-E', 'UTF8', '--no-locale', '--no-sync'];
  execFileSync(join(BIN!, 'initdb'), ['-D', data, ...setup], options);

  const port = await freePort();
  const child = spawn(join(BIN!, 'postgres'), ['-D', data, '-h', '127.0.0.1', '-p', String(port), '-k', ''], {
    ...options,
    stdio: 'ignore',
  });
  const exited = once(child, 'exit');
  const end = () => child.kill('SIGQUIT');
  process.once('exit', end);
  const url = `postgres://sekisho:${password}@127.0.0.1:${port}/postgres`;
  while (!(await sql(url, 'SELECT').catch(() => undefined))) {
    if (child.exitCode !== null) throw new Error(`Postgres ended with code ${child.exitCode} as it started.`);
    await sleep(50);
  }
  const stop = async () => {
    process.off('exit', end);
    end();
    await exited;
    rmSync(folder, { recursive: true, force: true });
  };
  return { url, stop };
}
