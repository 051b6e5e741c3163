import { dirname } from 'node:path';
import { GATEWAY_NAME } from '../../guard/handover.js';
import { isRecord, stringsIn } from '../../targets/fields.js';
import { isWithin, realPath } from '../../targets/path.js';
import { ConfigFile } from './config-file.js';
import { HostFile } from './document.js';
import { addHooks, hasHooks, hookCommand } from './hooks.js';
import { type HostSetup, hostsAt, type Site } from './hosts.js';
import { moveServer, OWN_VARIABLE, whyUnmovable } from './servers.js';

/** A change to one of a host's files. */
export interface HostChange {
  readonly host: string;
  readonly file: HostFile;
  /** The key under which the file lists servers, and the entries that were taken out of it. */
  servers?: { readonly key: string; readonly removed: Record<string, unknown>; readonly addsGateway: boolean };
}

/** Everything that `init` would write. */
export interface Setup {
  readonly config: ConfigFile;
  readonly changes: readonly HostChange[];
  readonly notes: readonly string[];
}

/** `program` is Node and this installation's entry point. */
export function planSetup(
  hosts: readonly HostSetup[],
  site: Site,
  configFile: string,
  program: readonly string[],
): Setup {
  const isProject = dirname(configFile) === site.root && site.root !== site.home;
  const config = new ConfigFile(configFile, isProject && hosts.some(({ name }) => name !== 'claude-desktop'));
  const changes = new Map<string, HostChange>();
  const open = (host: string, path: string): HostChange => {
    const change = changes.get(path) ?? { host, file: new HostFile(path) };
    changes.set(path, change);
    change.file.table();
    return change;
  };
  const notes: string[] = [];
  const left = hosts.map((host) => takeServers(host, open(host.name, host.servers.file), config, site, notes));

  for (const [index, host] of hosts.entries()) {
    const gateway = [...program, 'gateway', '--config', configFile];
    if (Object.keys(config.servers).length > 0)
      addGateway(host, open(host.name, host.servers.file).file, gateway, left[index] ?? {}, config);
    if (!host.hooks) continue;
    const { file } = open(host.name, host.hooks.file);
    if (host.name === 'cursor' && file.get('version') === undefined) file.set(['version'], 1);
    if (file.get('disableAllHooks') === true)
      notes.push(`${host.name}: "disableAllHooks" is set, so the hooks will not run.`);
    addHooks(file, host.hooks.entries(hookCommand(host.name, program, configFile, site.platform)));
  }
  const hooked = hostsAt(site).flatMap(({ hooks }) =>
    hooks && isHooked(changes.get(hooks.file)?.file ?? hooks.file) ? [hooks] : [],
  );
  const isSandboxed = hooked.every((hooks) => hooks.isSandboxed());
  // A sandbox lets commands write the project, and hooks run outside the sandbox.
  const isExposed = program.some((path) => isWithin(path, realPath(site.root)));
  if (hooked.length > 0) config.setSandboxed(isSandboxed && !isExposed);
  if (hooked.length > 0 && isSandboxed && isExposed)
    notes.push(
      'Commands do not count as sandboxed, because they can change Sekisho, which is installed in this folder.',
    );
  config.check();
  return { config, changes: [...changes.values()].filter(({ file }) => file.isChanged), notes };
}

/** A broken file of a host that is not being set up is no reason to stop. */
function isHooked(file: HostFile | string): boolean {
  try {
    return hasHooks(typeof file === 'string' ? new HostFile(file) : file);
  } catch {
    return false;
  }
}

/** Moves the host's servers into the config, and gives the values that stay behind for the gateway's entry. */
function takeServers(
  host: HostSetup,
  change: HostChange,
  config: ConfigFile,
  site: Site,
  notes: string[],
): Record<string, string> {
  const { key, whyStay } = host.servers;
  const { file } = change;
  const left: Record<string, string> = {};
  change.servers = { key, removed: {}, addsGateway: file.get(key, GATEWAY_NAME) === undefined };
  for (const [name, entry] of Object.entries(file.table(key))) {
    if (name === GATEWAY_NAME) continue;
    const reason = whyStay?.(name) ?? whyUnmovable(entry);
    if (reason !== undefined || !isRecord(entry)) {
      notes.push(`${host.name}: the server "${name}" stays outside the gateway, because ${reason}.`);
      continue;
    }
    const taken = Object.keys({ ...file.table(key, GATEWAY_NAME, 'env'), ...left });
    const { server, variables } = moveServer(name, entry, host.name, taken);
    const folder = server.command !== undefined && dirname(config.file) !== site.root ? { cwd: site.root } : {};
    config.addServer(name, { ...folder, ...server });
    Object.assign(left, variables);
    change.servers.removed[name] = entry;
    file.set([key, name], undefined);
  }
  return left;
}

function addGateway(
  host: HostSetup,
  file: HostFile,
  [command, ...args]: readonly string[],
  left: Record<string, string>,
  config: ConfigFile,
): void {
  const { key, passOn } = host.servers;
  const old = file.table(key, GATEWAY_NAME);
  if (old.url !== undefined) return;
  const named = [...stringsIn(config.servers)].flatMap((text) =>
    [...text.matchAll(/\$\{(?:env:)?(\w+)/g)].map(([, name]) => name as string),
  );
  const wanted = [...new Set(named)].filter(
    (name) => !name.startsWith(OWN_VARIABLE) && !/^(?:workspaceFolder|userHome)$/.test(name),
  );
  const env = {
    ...Object.fromEntries(passOn ? wanted.map((name) => [name, passOn(name)]) : []),
    ...file.table(key, GATEWAY_NAME, 'env'),
    ...left,
  };
  // Codex gives a server only the variables that are listed, and hook and gateway have to find the same store.
  const listed =
    host.name === 'codex'
      ? { env_vars: [...new Set([...[old.env_vars ?? []].flat(), 'XDG_STATE_HOME', ...wanted])] }
      : {};
  const type = host.name === 'vscode' ? { type: 'stdio' } : {};
  file.set([key, GATEWAY_NAME], {
    ...type,
    ...old,
    command,
    args,
    ...listed,
    env: Object.keys(env).length > 0 ? env : undefined,
  });
}
