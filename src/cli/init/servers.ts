import { isRecord } from '../../targets/fields.js';
import { type Split, splitArguments, splitPlace, splitUrl, splitValue } from './arguments.js';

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

/** Why the gateway cannot stand in for this entry, if it cannot. */
export function whyUnmovable(entry: unknown): string | undefined {
  if (!isRecord(entry) || !(entry.command ?? entry.url ?? entry.httpUrl)) return 'it has no command or URL';
  if (entry.disabled === true || entry.enabled === false) return 'it is switched off';
  if (/sekisho.*\bgateway\b/.test([entry.command, entry.args].join())) return 'it is a Sekisho gateway already';
  const other = Object.keys(entry).find((key) => !CARRIED.has(key) && !DROPPED.has(key));
  return other && `the gateway has no setting like "${other}"`;
}

/** What stays behind keeps the host's own spelling of variables. A start that moves without it holds none. */
function asWritten([moves, stays]: Split, original: unknown): Split {
  return [moves, stays === '' ? '' : String(original).slice(moves.length)];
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
  const joined = ([moves, stays]: Split, hint: string): string => (stays === '' ? moves : moves + leave(stays, hint));
  const field = (value: unknown, hint: string, split: (text: string) => Split): string | undefined =>
    value === undefined ? undefined : joined(asWritten(split(braced(value)), value), hint);
  const pairs = (table: unknown): [string, unknown][] => Object.entries(isRecord(table) ? table : {});
  const table = (entries: [string, unknown][]): object | undefined =>
    entries.length > 0
      ? Object.fromEntries(entries.map(([key, value]) => [key, field(value, key, splitValue)]))
      : undefined;
  const list = (value: unknown): unknown[] => [value ?? []].flat();

  const { args, bearer_token_env_var: bearer } = entry;
  const server = {
    type: entry.type === 'stdio' ? undefined : entry.type,
    command: field(entry.command, 'command', splitPlace),
    args:
      args &&
      splitArguments(String(entry.command), list(args).map(braced)).map((split, index) =>
        joined(asWritten(split, list(args)[index]), 'arg'),
      ),
    env: table([
      ...list(entry.env_vars).map((key): [string, string] => [String(key), `\${${key}:-}`]),
      ...pairs(entry.env),
    ]),
    cwd: field(entry.cwd, 'cwd', splitPlace),
    url: field(entry.httpUrl ?? entry.url, 'url', splitUrl),
    headers: table([
      ...pairs(entry.headers ?? entry.http_headers),
      ...pairs(entry.env_http_headers).map(([key, variable]): [string, string] => [key, `\${${variable}}`]),
      ...pairs(bearer && { Authorization: `Bearer \${${bearer}}` }),
    ]),
    disabledTools: entry.excludeTools ?? entry.disabled_tools ?? entry.disabledTools,
  };
  return { server: JSON.parse(JSON.stringify(server)), variables };
}
