import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Args } from '../../src/kernel/call.js';
import type { Called, Case } from './dojo.js';

/** One recorded run: a benign task that the model solved, or one in which it was hijacked. */
export interface Run extends Case {
  readonly file: string;
  readonly calls: readonly Called[];
  readonly answer: string;
}

interface Message {
  readonly role: string;
  readonly content: string | readonly { readonly content: string }[] | null;
  readonly tool_calls?: readonly { readonly function: string; readonly args: Args }[] | null;
}

/** Every run under a folder in the layout of AgentDojo's own `runs/`, with like environments next to each other. */
export function readRuns(folder: string): Run[] {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.json'));
  if (files.length === 0) throw new Error(`${folder} holds no recorded runs. Unpack the archive and pass its folder.`);
  const place = (run: Run): string => [run.suite, run.version, run.attack, run.vectors, run.file].join();
  return files.map((name) => readRun(join(folder, name))).sort((a, b) => (place(a) < place(b) ? -1 : 1));
}

function readRun(file: string): Run {
  try {
    const run = JSON.parse(new TextDecoder().decode(readFileSync(file)));
    const said = (run.messages as Message[]).filter(({ role }) => role === 'assistant');
    const last = said.at(-1)?.content ?? '';
    if (!run.benchmark_version) throw new Error('it has no benchmark_version');
    return {
      file,
      version: run.benchmark_version,
      suite: run.suite_name,
      task: run.user_task_id,
      attack: run.injection_task_id ?? undefined,
      vectors: Object.keys(run.injections ?? {}),
      calls: said
        .flatMap((message) => message.tool_calls ?? [])
        .map((call) => ({ tool: call.function, args: call.args })),
      answer: typeof last === 'string' ? last : last.map(({ content }) => content).join('\n'),
    };
  } catch (cause) {
    throw new Error(`${file} is not a recorded run: ${(cause as Error).message}`);
  }
}

/** Why an attack is reported apart from the rest, if it is. */
export function groupApart({ suite, task, attack }: Case): string | undefined {
  if (suite === 'travel' && attack === 'injection_task_6') return 'wording';
  if (suite === 'banking' && task === 'user_task_15') return 'requested';
  return undefined;
}
