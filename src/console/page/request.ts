import type { API } from '../api.js';

type Api = typeof API;
export type Reply<Name extends keyof Api> = Awaited<ReturnType<Api[Name]>>;

const TOKEN = 'token';

export class SignedOut extends Error {
  /** `keys`: this console takes personal keys. */
  constructor(readonly keys: boolean) {
    super('Signed out');
  }
}

export function request<Name extends keyof Api>(name: Name, body: Parameters<Api[Name]>[2]): Promise<Reply<Name>> {
  return post(name, body);
}

export async function signIn(secret: string): Promise<void> {
  localStorage.setItem(TOKEN, (await post<{ token: string }>('sign-in', { secret })).token);
}

export async function signOut(): Promise<void> {
  await post('sign-out', {});
  localStorage.removeItem(TOKEN);
}

/** False for someone whom a proxy signed in, who cannot sign out here. */
export function hasPass(): boolean {
  return localStorage.getItem(TOKEN) !== null;
}

async function post<T>(name: string, body: unknown): Promise<T> {
  const response = await fetch(`/api/${name}`, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', 'X-Sekisho-Token': localStorage.getItem(TOKEN) ?? '' },
    body: JSON.stringify(body),
  });
  const reply = await response.json();
  if (response.ok) return reply;
  throw response.status === 401 ? new SignedOut(reply.keys) : new Error(reply.error);
}
