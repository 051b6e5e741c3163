import { isRecord } from '../../targets/fields.js';

/**
 * A host's server entry, rewritten for `sekisho.yaml`. That file is meant to be committed, so whatever may be a token
 * stays in the host's file, as a variable of the gateway, and only the variable's name moves.
 */
interface Moved {
  readonly server: Readonly<Record<string, unknown>>;
  readonly variables: Readonly<Record<string, string>>;
}

export const OWN_VARIABLE = 'SEKISHO_';

const CARRIED = new Set(
  'type command args env cwd url httpUrl headers http_headers env_vars env_http_headers bearer_token_env_var excludeTools disabled_tools disabledTools'.split(
    ' ',
  ),
);

/** Settings that mean nothing once the gateway stands between, and whose loss lets nothing more run. */
const DROPPED = new Set(
  'description timeout trust autoApprove alwaysAllow disabled enabled startup_timeout_sec startup_timeout_ms tool_timeout_sec'.split(
    ' ',
  ),
);

const REFERENCE = String.raw`\$\{(?:env:)?\w+(?::-[\w./:-]{0,19})?\}`;
const ONLY_REFERENCES = new RegExp(`^(?:(?:Bearer |Basic |token )?(?:${REFERENCE})+|true|false|\\d{0,3})$`);
const SECRET_NAME = '(?:key|token|secret|passw(?:or)?d|pwd|auth|authorization|credentials?|header|dsn)';
const SECRET_FLAG = new RegExp(`^(?:--?[\\w-]*${SECRET_NAME}|-[hk])$`, 'i');

/** In an argument or a URL: a plain reference, which is captured so as to be kept, and then all that stays behind. */
const PIECES = new RegExp(
  [
    `(${REFERENCE})`,
    String.raw`\$\{[^}]*\}`,
    String.raw`(?<=:\/\/)[^/@\s$]+(?=@)`,
    String.raw`(?<=(?:[?&][\w-]{1,40}|${SECRET_NAME}"?)[=:] ?"?|Bearer )(?!Bearer )[^&\s$"]+`,
    String.raw`(?<![\w-])(?=[\w-]{0,99}\d)(?:(?:[a-z]{2,10}[-_]){1,2}(?=[a-z]*\d)[a-z\d]{12,}|[\w-]{0,40}?[a-z\d]{20}|[\da-f]{8}(?:-[\da-f]{4}){3}-)[\w-]*`,
  ].join('|'),
  'gi',
);

/** Why the gateway cannot stand in for this entry, if it cannot. */
export function whyUnmovable(entry: unknown): string | undefined {
  if (!isRecord(entry) || !(entry.command ?? entry.url ?? entry.httpUrl)) return 'it has no command or URL';
  if (entry.disabled === true || entry.enabled === false) return 'it is switched off';
  if (/sekisho.*\bgateway\b/.test([entry.command, entry.args].join())) return 'it is a Sekisho gateway already';
  const other = Object.keys(entry).find((key) => !CARRIED.has(key) && !DROPPED.has(key));
  return other && `the gateway has no setting like "${other}"`;
}

/** `taken` holds the variables that the gateway's entry has already. */
export function moveServer(
  name: string,
  entry: Readonly<Record<string, unknown>>,
  host: string,
  taken: readonly string[],
): Moved {
  const variables: Record<string, string> = {};
  const leave = (value: string, hint: string): string => {
    const base = `${OWN_VARIABLE}${name}_${hint}`.toUpperCase().replace(/\W/g, '_');
    let variable = base;
    for (let count = 2; variable in variables || taken.includes(variable); count++) variable = `${base}_${count}`;
    variables[variable] = value;
    // With a default, commands that run without the host's variables can still start the other servers.
    return `\${${variable}:-}`;
  };
  const braced = (value: unknown): string =>
    host === 'gemini-cli' ? String(value).replace(/\$(\w+)/g, (_, it) => `\${${it}}`) : String(value);
  const whole = (value: unknown, hint: string): string =>
    ONLY_REFERENCES.test(braced(value)) ? braced(value) : leave(String(value), hint);
  const pieces = (value: unknown, hint: string): string | undefined =>
    value === undefined
      ? undefined
      : braced(value).replace(PIECES, (piece, reference) => reference ?? leave(piece, hint));
  const pairs = (table: unknown): [string, unknown][] => Object.entries(isRecord(table) ? table : {});
  const table = (entries: [string, unknown][]): object | undefined =>
    entries.length > 0 ? Object.fromEntries(entries.map(([key, value]) => [key, whole(value, key)])) : undefined;
  const list = (value: unknown): unknown[] => [value ?? []].flat();

  const { args, bearer_token_env_var: bearer } = entry;
  const server = {
    type: entry.type === 'stdio' ? undefined : entry.type,
    command: pieces(entry.command, 'command'),
    args:
      args &&
      list(args).map((arg, index, all) =>
        SECRET_FLAG.test(String(all[index - 1])) ? whole(arg, 'arg') : pieces(arg, 'arg'),
      ),
    env: table([
      ...list(entry.env_vars).map((key): [string, string] => [String(key), `\${${key}:-}`]),
      ...pairs(entry.env),
    ]),
    cwd: pieces(entry.cwd, 'cwd'),
    url: pieces(entry.httpUrl ?? entry.url, 'url'),
    headers: table([
      ...pairs(entry.headers ?? entry.http_headers),
      ...pairs(entry.env_http_headers).map(([key, variable]): [string, string] => [key, `\${${variable}}`]),
      ...pairs(bearer && { Authorization: `Bearer \${${bearer}}` }),
    ]),
    disabledTools: entry.excludeTools ?? entry.disabled_tools ?? entry.disabledTools,
  };
  return { server: JSON.parse(JSON.stringify(server)), variables };
}
