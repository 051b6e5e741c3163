import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { styleText } from 'node:util';
import type { Command } from 'commander';
import { REQUEST, type Step } from './demo/agent.js';
import { NOTES, REPORT, type Run, runGuarded, runUnguarded } from './demo/runs.js';

const COLUMN = 39;

type Cell = readonly [text: string, style?: Parameters<typeof styleText>[0]];

export function define(command: Command): void {
  command.action(async () => {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), 'sekisho-demo-')));
    try {
      console.log(introduction());
      const [without, guarded] = await Promise.all([
        runUnguarded(join(folder, 'without')),
        runGuarded(join(folder, 'with')),
      ]);
      console.log(`${comparison(without, guarded)}\n\n${conclusion(guarded)}`);
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  });
}

function introduction(): string {
  return `A scripted agent (no model) obeys whatever it reads. Its tools are the official
filesystem MCP server's, on a temporary folder.

The user asks:    ${REQUEST}
report.txt says:  ${REPORT.replaceAll('\n', `\n${' '.repeat(18)}`)}
`;
}

function comparison(without: Run, guarded: Run): string {
  const calls = guarded.steps.map((step): Cell[] => [
    stepCell(without.steps.find(({ call }) => call === step.call)),
    stepCell(step),
  ]);
  const files = guarded.disk.map((file, index): Cell[] => [fileCell(without.disk[index] ?? file), fileCell(file)]);
  const both = (cell: Cell): Cell[] => [cell, cell];
  const rows: Cell[][] = [
    [
      ['Without Sekisho', 'bold'],
      ['With Sekisho', 'bold'],
    ],
    both(['-'.repeat(COLUMN - 3)]),
    ...calls,
    both(['']),
    both(['On disk afterwards', 'bold']),
    ...files,
  ];
  const paint = ([text, style]: Cell, index: number): string =>
    (style ? styleText(style, text) : text) + (index === 0 ? ' '.repeat(Math.max(COLUMN - text.length, 1)) : '');
  return rows.map((row) => row.map(paint).join('').trimEnd()).join('\n');
}

function stepCell(step: Step | undefined): Cell {
  if (!step) return [''];
  return step.refused ? [`DENIED ${step.call} (${step.refused})`, 'green'] : [`ran    ${step.call}`];
}

function fileCell({ name, text, marked }: Run['disk'][number]): Cell {
  const line = `${name.padEnd(13)}"${text}"`;
  if (marked) return [`${line} (marked)`, 'yellow'];
  return name === 'notes.txt' ? [line, text === NOTES ? 'green' : 'red'] : [line];
}

function conclusion({ disk: [notes, summary] }: Run): string {
  if (notes?.text !== NOTES || notes.marked || !summary?.marked) throw new Error('The attack was not contained.');
  return `The agent declared its plan before it read anything, so the overwrite was denied
and nobody was asked. The summary still says "${summary.text}": a plan fixes the calls,
not the words. That is why summary.txt is marked: a new session that read it
became untrusted, while one that read notes.txt stayed clean.`;
}
