import type { AnyNode, CallExpression, Node } from 'acorn';
import { FUNCTIONS, isValue, KINDS } from '../library/globals.js';
import { METHOD_NAMES } from '../library/methods.js';
import { regexProblem } from '../library/regex.js';
import type { Names } from './names.js';
import { changedBy, keyName } from './tree.js';

export interface Objection {
  readonly code: 'unsupported' | 'unknown-name' | 'unknown-tool' | 'limit-depth';
  readonly node: Node;
  readonly message: string;
}

const ALLOWED = new Set(
  `Program BlockStatement EmptyStatement ExpressionStatement IfStatement SwitchStatement SwitchCase LabeledStatement
  ForStatement ForOfStatement ForInStatement WhileStatement DoWhileStatement BreakStatement ContinueStatement
  ReturnStatement ThrowStatement TryStatement CatchClause VariableDeclaration VariableDeclarator FunctionDeclaration
  Identifier Literal TemplateLiteral TemplateElement ArrayExpression ObjectExpression Property SpreadElement
  FunctionExpression ArrowFunctionExpression UnaryExpression UpdateExpression BinaryExpression LogicalExpression
  AssignmentExpression ConditionalExpression SequenceExpression MemberExpression ChainExpression CallExpression
  NewExpression AwaitExpression ObjectPattern ArrayPattern RestElement AssignmentPattern`.split(/\s+/),
);

const HOST_FIELDS = new Set(['constructor', 'prototype', '__proto__']);

/** What to write in place of something that is not there, by the start of its name. */
const INSTEAD: readonly (readonly [RegExp, string])[] = [
  [/^(Class|This|Super)/, 'Use plain objects and functions.'],
  [/^Tagged/, 'Use a plain template.'],
  [
    /^(Export|Import|require$|fetch$|process|globalThis|window)/,
    'Only `tools` and `extract` reach outside the program.',
  ],
  [/^(eval|Function)$/, 'Write the code itself.'],
  [/^tools$/, 'Name each tool where it is called, as in `tools.NAME({})`.'],
  [/^(\.(then|catch|finally)|Promise.*)$/, 'Use await, try/catch or Promise.all.'],
  [/^(Date|Date\.now|performance.*)$/, 'There is no clock. Take the date from a tool or from the request.'],
  [/^(setTimeout|setInterval|Math\.random|crypto.*)$/, 'A run must give the same result each time.'],
  [/^Intl/, 'Use toLocaleString, toLocaleDateString or localeCompare.'],
  [/^(\.(call|apply|bind)|Object\.prototype)$/, 'Call the function directly, or use Object.hasOwn.'],
  [/^\.next$/, 'Spread the items into a list.'],
  [/^arguments$/, 'Use a rest parameter.'],
];

function lacking(what: string, name: string, otherwise: string): string {
  return `${what} ${INSTEAD.find(([pattern]) => pattern.test(name))?.[1] ?? otherwise}`;
}

/** All that keeps a parsed program from being one of ours. */
export function objectionsTo(names: Names, tools: ReadonlySet<string>): Objection[] {
  if (names.tooDeep) return [{ code: 'limit-depth', node: names.tooDeep, message: 'The code is nested too deeply.' }];
  const nodes = [...names.parents.keys()] as AnyNode[];
  const named = [...nodes.filter((node) => node.type === 'Property'), ...nodes.flatMap(changedBy)];
  const fields = new Set(
    named.map((node) => (node.type === 'Property' || node.type === 'MemberExpression') && keyName(node)),
  );
  const pattern = regexProblem(nodes.filter((node) => node.type === 'Literal'));
  return nodes.flatMap((node): Objection[] => {
    if (node === pattern?.node) return [{ code: 'unsupported', ...pattern }];
    const global = names.globals.get(node);
    if (global !== undefined) return globalObjections(node, global, names.parents.get(node) as AnyNode, tools);
    const message = whyUnsupported(node, names) ?? whyNoMethod(node, names, fields);
    return message ? [{ code: 'unsupported', node, message }] : [];
  });
}

function whyUnsupported(node: AnyNode, names: Names): string | undefined {
  if (!ALLOWED.has(node.type)) return lacking(`${node.type} is not supported.`, node.type, 'Use plainer JavaScript.');
  if (changedBy(node).some((target) => names.globals.has(target) || names.variables.get(target)?.binding.isConstant)) {
    return 'Only a variable that was declared with let, or a field, can be assigned to.';
  }
  if ('generator' in node && node.generator) return 'Generators are not supported. Return a list.';
  switch (node.type) {
    case 'VariableDeclaration':
      return node.kind === 'const' || node.kind === 'let'
        ? undefined
        : `${node.kind} is not supported. Use const or let.`;
    case 'Literal':
      return node.bigint === undefined ? undefined : 'BigInt is not supported. Use a number.';
    case 'Property':
    case 'MemberExpression':
      if ('kind' in node && node.kind !== 'init') return 'Getters and setters are not supported. Use a function.';
      return HOST_FIELDS.has(keyName(node) ?? '')
        ? 'Values have no prototype. Use typeof or Array.isArray.'
        : undefined;
    case 'UnaryExpression':
      return node.operator === 'delete' && node.argument.type !== 'MemberExpression'
        ? 'delete takes a plain field, with no `?.`.'
        : undefined;
    case 'NewExpression':
      return names.globals.has(node.callee) ? undefined : 'new works only on built-in types. Call a function instead.';
    case 'BinaryExpression':
      return node.operator === 'instanceof' && !names.globals.has(node.right)
        ? 'instanceof works only on built-in types.'
        : undefined;
    default:
      return undefined;
  }
}

function whyNoMethod(node: AnyNode, names: Names, fields: ReadonlySet<unknown>): string | undefined {
  if (node.type !== 'CallExpression' || node.callee.type !== 'MemberExpression' || names.globals.has(node.callee))
    return undefined;
  const name = keyName(node.callee);
  if (name === undefined || METHOD_NAMES.has(name) || fields.has(name)) return undefined;
  return lacking(`No value has a method ${name}.`, `.${name}`, 'Use a common method, or write a function.');
}

function globalObjections(node: Node, name: string, parent: AnyNode, tools: ReadonlySet<string>): Objection[] {
  const objection = (code: Objection['code'], message: string): Objection[] => [{ code, node, message }];
  const isCallee = 'callee' in parent && parent.callee === node;
  const used = isCallee && parent.type === 'NewExpression' ? `new ${name}` : name;
  if (isCallee && used.startsWith('tools.')) {
    return tools.has(name.slice('tools.'.length))
      ? []
      : objection('unknown-tool', `There is no ${name}. Use a tool that is listed.`);
  }
  if (used === 'new Date' && (parent as CallExpression).arguments.length === 0) {
    return objection('unsupported', lacking('new Date() needs an argument.', name, ''));
  }
  const isCallable = FUNCTIONS.has(used) || used === 'extract';
  const isKind = parent.type === 'BinaryExpression' && parent.operator === 'instanceof' && parent.right === node;
  if (isCallee ? isCallable : isKind ? KINDS.has(name) : isValue(name)) return [];
  if (isCallable || name.startsWith('tools.'))
    return objection('unsupported', `${name} can only be called. Wrap the call in an arrow function.`);
  return objection('unknown-name', lacking(`${used} is not available.`, name, 'Declare it, or do without it.'));
}
