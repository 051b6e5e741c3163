import { existsSync } from 'node:fs';
import { originOf } from '../../catalog/launch.js';

/**
 * Which parts of a server's launch may be copied into `sekisho.yaml`. Any word can be a password, so this lists the
 * forms that cannot be one, and all else stays behind. Each function splits a text into what moves and what stays.
 */
export type Split = readonly [moves: string, stays: string];

/** A default, as in `${NAME:-text}`, can be a password too. */
const REFERENCE = String.raw`\$\{(?:env:)?\w+(?::-)?\}`;
const NO_LITERAL = new RegExp(`^(?:(?:Bearer |Basic |token )?(?:${REFERENCE})+|true|false|\\d{0,3})$`);

const FLAG = /^(?:--?|-[a-zA-Z]|-it|\/[cC]|--[a-z][a-zA-Z-]*)$/;
const SECRET_FLAG = /^(?:--?[\w-]*(?:key|token|secret|pass\w*|pwd?|pin|auth\w*|credentials?|header|dsn)|-[hk])$/i;
const KEYWORD =
  /^(?:npx|uvx?|node|docker|run|exec|x|dlx|tool|start|serve|server|mcp|stdio|sse|http|mcp-remote(?:@(?:latest|[\d.]+))?)$/;
const PACKAGE = /^[\w@][\w@./:=<>~^[\]-]*$/;

const RELATIVE_PATH = /^(?:\.{1,2}|~|\$\{(?:workspaceFolder|userHome|(?:env:)?HOME)\})(?:[\\/][^$=:]*)?$/;
const SCRIPT = /^[\w./\\@-]+\.(?:[cm]?[jt]s|py|jar|sh)$/;
const TOP_FOLDER = /^((?:[a-zA-Z]:)?[\\/][^\\/]+)[^$=:]*$/;

/** A web address as far as its path is made of plain words. A token in a path is long, or has digits or capitals. */
const PLAIN_URL = /^https?:\/\/[\w.-]+(?::\d+)?(?:\/(?:v\d|@?[a-z]{1,12}(?:-[a-z]{1,12}){0,2})(?=[/?#]|$))*(?:[/?#]|$)/;

const whole = (text: string, moves: boolean): Split => (moves ? [text, ''] : ['', text]);

/** A base64 token may start with a slash, but not with the name of a folder that exists. */
function isPath(text: string): boolean {
  return RELATIVE_PATH.test(text) || SCRIPT.test(text) || existsSync(TOP_FOLDER.exec(text)?.[1] ?? '');
}

/** The value of a variable or a header. */
export function splitValue(text: string): Split {
  return whole(text, NO_LITERAL.test(text));
}

export function splitUrl(text: string): Split {
  const [start] = PLAIN_URL.exec(text) ?? [''];
  const [rest, stays] = splitValue(text.slice(start.length));
  return [start + rest, stays];
}

/** A command or a folder. Some hosts take a whole command line for a command. */
export function splitPlace(text: string): Split {
  return whole(text, existsSync(text) || !/[\s$=]/.test(text.replace(new RegExp(REFERENCE, 'g'), '')));
}

export function splitArguments(command: string, args: readonly string[]): Split[] {
  // The word that makes a launcher's package known, and the last one before the server's own arguments.
  const origin = originOf({ command, args });
  const soFar = (at: number): string | undefined => originOf({ command, args: args.slice(0, at + 1) })?.id;
  const first = args.findIndex((_, at) => soFar(at) === origin?.id.split(' ')[0]);
  const isLauncher = origin !== undefined && !/^(?:bin|url):/.test(origin.id);
  const packages = isLauncher ? [first, args.length - origin.args.length - 1] : [];
  return args.map((arg, at): Split => {
    const before = args[at - 1] ?? '';
    const [, flag, value = ''] = /^(--[a-z][a-zA-Z-]*)=(.*)$/s.exec(arg) ?? [];
    if (SECRET_FLAG.test(before)) return splitValue(arg);
    if (flag === undefined) {
      const isName = packages.includes(at) ? PACKAGE.test(arg) : /^-e [A-Z][A-Z\d]*_\w+$/.test(`${before} ${arg}`);
      return isName ? [arg, ''] : splitWord(arg);
    }
    const [moves, stays] = SECRET_FLAG.test(flag) ? splitValue(value) : splitWord(value);
    return packages.includes(at) && PACKAGE.test(value) ? [arg, ''] : [`${flag}=${moves}`, stays];
  });
}

function splitWord(word: string): Split {
  return FLAG.test(word) || KEYWORD.test(word) || isPath(word) ? [word, ''] : splitUrl(word);
}
