import { hash, randomBytes } from 'node:crypto';

const LINK_LIFE = 10 * 60_000;
const SIGN_IN_LIFE = 12 * 3_600_000;
/** Past this many browsers, a user's oldest sign-in ends. */
const MAX_PER_USER = 20;

/**
 * What a signed-in browser holds, in two halves that are useless apart. A browser sends a cookie to every port of its
 * host, so to any server that an agent starts there. It keeps a page's storage to one port, but writes it to a file.
 */
export interface Pass {
  readonly cookie: string;
  readonly token: string;
}

interface Holder {
  readonly user: string;
  readonly expires: number;
}

const secret = (): string => randomBytes(32).toString('base64url');

/** Only hashes are kept and compared, so the time that a look-up takes says nothing about a secret. */
const hashOf = (text: string): string => `sha256:${hash('sha256', text)}`;
const nameOf = ({ cookie, token }: Pass): string => hashOf(JSON.stringify([cookie, token]));

/** A personal key, and what the config holds in its place. */
export function newKey(): { key: string; hash: string } {
  const key = `sekisho_${secret()}`;
  return { key, hash: hashOf(key) };
}

/** Who is signed in. It lives in this process's memory and nowhere else. */
export class SignIns {
  readonly #keys: ReadonlyMap<string, string>;
  readonly #passes = new Map<string, Holder>();
  #link?: Holder & { readonly hash: string };

  constructor(
    keys: Readonly<Record<string, string>>,
    private readonly clock: () => number,
  ) {
    this.#keys = new Map(Object.entries(keys).map(([user, hashed]) => [hashed, user]));
  }

  /** A code that signs this user in once. It ends the one before it. */
  newCode(user: string): string {
    const code = secret();
    this.#link = { user, hash: hashOf(code), expires: this.clock() + LINK_LIFE };
    return code;
  }

  /** Exchanges a link's code or a personal key for a pass. */
  enter(codeOrKey: string): Pass | undefined {
    const hashed = hashOf(codeOrKey);
    const link = this.#link?.hash === hashed ? this.#link : undefined;
    if (link) this.#link = undefined;
    const user = link ? this.#live(link) : this.#keys.get(hashed);
    if (user === undefined) return undefined;

    const own = [...this.#passes].filter(([, holder]) => holder.user === user);
    for (const [name] of own.slice(0, 1 - MAX_PER_USER)) this.#passes.delete(name);
    const pass = { cookie: secret(), token: secret() };
    this.#passes.set(nameOf(pass), { user, expires: this.clock() + SIGN_IN_LIFE });
    return pass;
  }

  userOf(pass: Pass): string | undefined {
    return this.#live(this.#passes.get(nameOf(pass)));
  }

  leave(pass: Pass): void {
    this.#passes.delete(nameOf(pass));
  }

  #live(holder: Holder | undefined): string | undefined {
    return holder && holder.expires > this.clock() ? holder.user : undefined;
  }
}
