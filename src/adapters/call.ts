import { checkArgumentNames } from '../config/arguments.js';
import type { Config } from '../config/load.js';
import { digestOf } from '../guard/digest.js';
import { SekishoError } from '../guard/errors.js';
import type { Session } from '../guard/session.js';
import type { ToolCall } from '../guard/tool-call.js';
import { isRecord } from '../targets/fields.js';

export interface CallOptions {
  /** The folder from which the tools resolve relative paths. The default is the config's. */
  readonly cwd?: string;
}

export interface FrameworkCall extends ToolCall {
  readonly id: string;
  /** The framework's own id. */
  readonly callId: string;
  /** The same for every call of this tool with these arguments. */
  readonly likeness: string;
}

export function frameworkCall(callId: string, tool: string, input: unknown, { cwd }: CallOptions = {}): FrameworkCall {
  const args = isRecord(input) ? input : { input };
  const likeness = digestOf([tool, args]).slice(0, 32);
  // Some providers number each turn's calls from zero, so an id alone does not tell a new call from a replayed one.
  return { id: `${callId}:${likeness}`, callId, likeness, tool, args, cwd };
}

/** Throws if the tool's contract names an argument that its JSON Schema does not have. */
export function checkContract(session: Session, name: string, inputSchema: unknown): void {
  const { server } = session.rules.describe(name);
  checkArgumentNames(session.rules.settings as Config, { server, name, inputSchema });
}

/** Whether the tool has no effect, whatever its arguments are. */
export function onlyReads(session: Session, name: string): boolean {
  const { contract } = session.rules.describe(name);
  return contract.effect === 'none' && !contract.when;
}

export function unguardable(tool: string, hint: string): SekishoError {
  return new SekishoError('unguardable-tool', `Sekisho cannot stand in front of ${tool}.`, hint);
}
