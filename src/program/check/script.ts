import { type CallExpression, type Node, type Program, parse } from 'acorn';
import type { Problem } from '../faults.js';
import { CANNOT_WAIT } from '../library/flows.js';
import type { Limits } from '../limits.js';
import { actionsOf } from './aliases.js';
import { Budget, TooComplex } from './made.js';
import { Names } from './names.js';
import { Regions } from './regions.js';
import { type Objection, objectionsTo } from './subset.js';
import { keyName, lineOf } from './tree.js';

/** A program that has passed the check. */
export interface Script {
  readonly source: string;
  readonly tree: Program;
  readonly names: Names;
  readonly regions: Regions;
}

const MAX_PROBLEMS = 10;

const TOO_COMPLEX = 'The program passes too many values around to be checked. Make it shorter.';

/** Parses and checks a program. It runs none of it, and it never throws. */
export function readScript(source: string, tools: ReadonlySet<string>, limits: Limits): Script | Problem[] {
  if (source.length > limits.source) {
    return [{ code: 'limit-source', message: `The program is longer than ${limits.source} characters.` }];
  }
  const tree = parsed(source);
  if (!('type' in tree)) return [tree];
  if (tree.body.length === 0) return [{ code: 'syntax', message: 'The program is empty.' }];
  const problems = (objections: readonly Objection[]): Problem[] =>
    objections
      .toSorted((a, b) => a.node.start - b.node.start)
      .slice(0, MAX_PROBLEMS)
      .map(({ code, node, message }) => ({ code, line: lineOf(source, node.start), message }));
  const names = new Names(tree, limits.depth);
  const objections = objectionsTo(names, tools);
  if (objections.length > 0) return problems(objections);
  try {
    const budget = new Budget();
    const actions = actionsOf(tree, names, budget);
    const regions = new Regions(names, actions, budget);
    const waiting = [...actions.keys()].filter((node) => cannotWait(node) && regions.of(node).waits);
    const message = 'This callback cannot call a tool or extract. Make the calls first, in a loop.';
    return waiting.length > 0
      ? problems(waiting.map((node) => ({ code: 'unsupported', node, message })))
      : { source, tree, names, regions };
  } catch (error) {
    if (!(error instanceof TooComplex)) throw error;
    return [{ code: 'too-complex', message: TOO_COMPLEX }];
  }
}

function parsed(source: string): Program | Problem {
  try {
    return parse(source, { ecmaVersion: 2024, sourceType: 'module', allowReturnOutsideFunction: true });
  } catch (error) {
    const { message, pos = 0 } = error as Error & { pos?: number };
    const line = lineOf(source, pos);
    if (/stack/i.test(message)) return { code: 'limit-depth', line, message: 'The code is nested too deeply.' };
    const words = message.replace(/ \(\d+:\d+\)$/, '').slice(0, 200);
    return { code: 'syntax', line, message: `${words}. Write plain JavaScript, with no types and no Markdown.` };
  }
}

function cannotWait(node: Node): boolean {
  const { callee } = node as CallExpression;
  return callee?.type === 'MemberExpression' && CANNOT_WAIT.has(keyName(callee) ?? '');
}
