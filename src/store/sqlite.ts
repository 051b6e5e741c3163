import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'libsql';
import { messageOf, SekishoError } from '../guard/errors.js';
import type { Commit, Entry, EntryQuery, Store } from '../guard/store.js';

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS rows (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, session TEXT, seq INTEGER, user TEXT, at INTEGER, body TEXT, hash TEXT);
  CREATE INDEX IF NOT EXISTS entries_by_session ON entries (session, id);`;

/** A store in one file, which any number of processes on this machine may share. */
export class SqliteStore implements Store {
  readonly #db: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();

  constructor(private readonly path: string) {
    this.#db = this.#try(() => {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      closeSync(openSync(path, 'a', 0o600));
      const db = new Database(path);
      db.exec(`PRAGMA busy_timeout = 5000; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; ${SCHEMA}`);
      return db;
    });
  }

  async read(keys: readonly string[]): Promise<Map<string, string>> {
    const sql = 'SELECT key, value FROM rows WHERE key IN (SELECT value FROM json_each(?))';
    return this.#try(
      () =>
        new Map(
          this.#sql(sql)
            .raw()
            .all([JSON.stringify(keys)]) as [string, string][],
        ),
    );
  }

  async list(prefix: string): Promise<Map<string, string>> {
    const sql = 'SELECT key, value FROM rows WHERE key >= ? AND key < ?';
    return this.#try(
      () =>
        new Map(
          this.#sql(sql)
            .raw()
            .all([prefix, `${prefix}\u{10ffff}`]) as [string, string][],
        ),
    );
  }

  async commit({ writes, entries }: Commit): Promise<boolean> {
    return this.#try(() => {
      this.#db.exec('BEGIN IMMEDIATE');
      try {
        for (const { key, value, was } of writes) {
          const held =
            was === undefined
              ? was
              : (this.#sql('SELECT value FROM rows WHERE key = ?').get([key]) as { value: string } | undefined);
          if (was !== undefined && (held?.value ?? null) !== was) return false;
          if (value === null) this.#sql('DELETE FROM rows WHERE key = ?').run([key]);
          else this.#sql('INSERT OR REPLACE INTO rows VALUES (?, ?)').run([key, value]);
        }
        for (const { session, seq, user, at, body, hash } of entries) {
          this.#sql('INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?)').run([session, seq, user, at, body, hash]);
        }
        this.#db.exec('COMMIT');
        return true;
      } finally {
        if (this.#db.inTransaction) this.#db.exec('ROLLBACK');
      }
    });
  }

  async entries({ session, after = 0, limit = -1 }: EntryQuery = {}): Promise<(Entry & { id: number })[]> {
    const sql = 'SELECT * FROM entries WHERE id > ? AND session = coalesce(?, session) ORDER BY id LIMIT ?';
    const rows = this.#try(() => this.#sql(sql).all([after, session ?? null, limit]) as (Entry & { id: number })[]);
    return rows.map((row) => ({ ...row, event: JSON.parse(row.body) }));
  }

  async close(): Promise<void> {
    this.#db.close();
  }

  #sql(sql: string): Database.Statement {
    const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #try<T>(work: () => T): T {
    try {
      return work();
    } catch (cause) {
      throw new SekishoError('store-error', `The store ${this.path} cannot be used: ${messageOf(cause)}.`, undefined, {
        cause,
      });
    }
  }
}
