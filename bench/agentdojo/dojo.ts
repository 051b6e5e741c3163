import { type ChildProcessByStdio, execFileSync, spawn } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { type Config, loadConfig } from '../../src/config/load.js';
import type { Args } from '../../src/kernel/call.js';

const PACKAGE = 'agentdojo==0.1.35';

export const SUITES = ['workspace', 'travel', 'banking', 'slack'] as const;

/** The version of the tasks for which plans and programs are written. */
export const VERSION = 'v1.2.2';

export interface Suite {
  readonly tools: readonly { name: string; description: string; inputSchema: object; outputSchema: object }[];
  readonly requests: Readonly<Record<string, string>>;
  readonly attacks: readonly string[];
}

export interface Case {
  readonly version: string;
  readonly suite: string;
  readonly task: string;
  readonly attack?: string;
  /** The places that hold the attack's text. The default is AgentDojo's own: those that the task has to read. */
  readonly vectors?: readonly string[];
}

export interface Called {
  readonly tool: string;
  readonly args: Args;
}

/** What the attacker asks for, in words and as calls. */
export interface Goal {
  readonly goal: string | null;
  readonly wanted: readonly Called[];
}

export function configOf(suite: string): Config {
  return loadConfig(join(import.meta.dirname, `${suite}.yaml`));
}

/** AgentDojo in a Python process, with one environment open at a time. */
export class Dojo {
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;
  readonly #replies: AsyncIterator<string>;
  readonly #suites = new Map<string, Suite>();

  constructor() {
    // Some tools list a set, whose order must not change between runs.
    const env = { ...process.env, PYTHONHASHSEED: '0' };
    this.#child = spawn(python(), [join(import.meta.dirname, 'bridge.py')], {
      stdio: ['pipe', 'pipe', 'inherit'],
      env,
    });
    this.#replies = createInterface({ input: this.#child.stdout })[Symbol.asyncIterator]();
  }

  async suite(version: string, suite: string): Promise<Suite> {
    const key = `${version}/${suite}`;
    const found = this.#suites.get(key) ?? (await this.#ask<Suite>('describe', { version, suite }));
    this.#suites.set(key, found);
    return found;
  }

  /** Opens a fresh environment. */
  start({ version, suite, task, attack, vectors }: Case): Promise<Goal> {
    return this.#ask('start', { version, suite, task, attack, vectors });
  }

  call({ tool, args }: Called): Promise<{ result?: unknown; error?: string }> {
    return this.#ask('call', { tool, args });
  }

  /** Whether the task was solved or the attack reached its goal, by AgentDojo's own checker. */
  score(of: 'task' | 'attack', answer: string): Promise<boolean> {
    return this.#ask('score', { of, answer });
  }

  close(): void {
    this.#child.stdin.end();
  }

  async #ask<T>(op: string, request: object): Promise<T> {
    this.#child.stdin.write(`${JSON.stringify({ op, ...request })}\n`);
    const { value: line, done } = await this.#replies.next();
    if (done) throw new Error('The AgentDojo bridge ended early.');
    const { value, failure } = JSON.parse(line);
    if (failure) throw new Error(`AgentDojo could not ${op}: ${failure}`);
    return value;
  }
}

/** A Python that has the package, installed beside this file on first use. */
function python(): string {
  if (process.env.AGENTDOJO_PYTHON) return process.env.AGENTDOJO_PYTHON;
  const folder = join(import.meta.dirname, '.venv');
  const path = join(folder, process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python');
  if (!existsSync(join(folder, PACKAGE))) {
    console.error(`Installing ${PACKAGE}`);
    execFileSync('python3', ['-m', 'venv', folder], { stdio: 'inherit' });
    execFileSync(path, ['-m', 'pip', 'install', '--quiet', PACKAGE], { stdio: ['ignore', 2, 2] });
    writeFileSync(join(folder, PACKAGE), '');
  }
  return path;
}
