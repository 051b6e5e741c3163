import type { AssignmentExpression, Expression, MemberExpression, Node, UnaryExpression } from 'acorn';
import { globalValue, KINDS } from '../library/globals.js';
import { bind, key, place, variable } from './bindings.js';
import { call, closure } from './calls.js';
import { chain, link } from './chains.js';
import { all, andThen, both, type Compiler, type Run, type Scope } from './compiler.js';
import { listOf } from './convert.js';
import { after, type Later } from './later.js';
import { items, literal, object, template } from './literals.js';
import { deleteMember, getMember } from './members.js';
import { binary, stopsAt, unary } from './operators.js';
import { PLAIN } from './tag.js';
import { Value } from './value.js';

const ONE = new Value(1, PLAIN);
const TRUE = new Value(true, PLAIN);

export function expression(c: Compiler, node: Expression): Run {
  const global = c.script.names.globals.get(node);
  if (global !== undefined) {
    const value = globalValue(c.use(node), global);
    return () => value;
  }
  switch (node.type) {
    case 'Identifier':
      return variable(c, node);
    case 'Literal':
      return literal(c, node);
    case 'TemplateLiteral':
      return template(c, node);
    case 'ObjectExpression':
      return object(c, node);
    case 'ArrayExpression': {
      const use = c.use(node);
      return andThen(items(c, node.elements), (list) => listOf(use, list.items, list.shape));
    }
    case 'ArrowFunctionExpression':
    case 'FunctionExpression':
      return closure(c, node);
    case 'MemberExpression':
      return member(c, node);
    case 'CallExpression':
    case 'NewExpression':
      return call(c, node);
    case 'ChainExpression':
      return chain(c, node);
    // Every call has finished by the time that it gives a value.
    case 'AwaitExpression':
      return expression(c, node.argument);
    case 'SequenceExpression':
      return andThen(all(node.expressions.map((each) => expression(c, each))), (values) => values.at(-1) as Value);
    case 'UnaryExpression':
      return prefixed(c, node);
    case 'BinaryExpression': {
      const left = expression(c, node.left as Expression);
      const kind = node.operator === 'instanceof' && KINDS.get(c.script.names.globals.get(node.right) ?? '');
      if (kind) return andThen(left, ({ data, tag }) => new Value(kind(data), tag.written));
      return both(left, expression(c, node.right), binary(c.use(node), node.operator));
    }
    case 'LogicalExpression': {
      const [stops, right] = [stopsAt(node.operator), expression(c, node.right)];
      const choose = choice(c, node.right);
      return andThen(expression(c, node.left), (left, scope) =>
        choose(left, stops(left.data) ? () => left : right, scope),
      );
    }
    case 'ConditionalExpression': {
      const [yes, no] = [expression(c, node.consequent), expression(c, node.alternate)];
      const choose = choice(c, node);
      return andThen(expression(c, node.test), (test, scope) => choose(test, test.data ? yes : no, scope));
    }
    case 'AssignmentExpression':
      return assignment(c, node);
    case 'UpdateExpression': {
      const [number, step] = [unary(c.use(node), '+'), binary(c.use(node), node.operator.charAt(0))];
      return andThen(place(c, node.argument), (target) => {
        const before = target.get();
        const old = typeof before.data === 'number' ? before : number(before);
        const next = step(old, ONE);
        target.set(next);
        return node.prefix ? next : old;
      });
    }
    default:
      throw new Error(`${node.type} passed the check, but cannot be run.`);
  }
}

/** Evaluates the outcome that a test picked, out of those under the node. */
function choice(c: Compiler, node: Node): (test: Value, picked: Run, scope: Scope) => Later<Value> {
  const { m } = c;
  const region = c.branching(node);
  return ({ tag }, picked, scope) =>
    tag === PLAIN
      ? picked(scope)
      : m.framed(() => {
          m.branch(tag, region);
          return picked(scope);
        });
}

function member(c: Compiler, node: MemberExpression): Run {
  const name = key(c, node);
  return link(c, node, expression(c, node.object as Expression), (holder, scope) => {
    const ready = name(scope);
    return ready instanceof Promise
      ? ready.then((late) => getMember(c.m, holder, late, node))
      : getMember(c.m, holder, ready, node);
  });
}

function prefixed(c: Compiler, node: UnaryExpression): Run {
  if (node.operator !== 'delete') return andThen(expression(c, node.argument), unary(c.use(node), node.operator));
  const target = node.argument as MemberExpression;
  const { m, region } = c.use(target);
  return both(expression(c, target.object as Expression), key(c, target), (holder, name) => {
    deleteMember(m, holder, name, region);
    return TRUE;
  });
}

function assignment(c: Compiler, node: AssignmentExpression): Run {
  const operator = node.operator.slice(0, -1);
  const right = expression(c, node.right);
  if (node.left.type === 'ObjectPattern' || node.left.type === 'ArrayPattern') {
    const target = bind(c, node.left, 'assign');
    return andThen(right, (value, scope) => after(target(scope, value), () => value));
  }
  const left = place(c, node.left);
  const store = (target: { set(value: Value): void }, value: Value): Value => {
    target.set(value);
    return value;
  };
  if (operator === '') return both(left, right, store);
  if (['&&', '||', '??'].includes(operator)) {
    const [stops, choose] = [stopsAt(operator), choice(c, node)];
    return andThen(left, (target, scope) => {
      const old = target.get();
      return choose(old, stops(old.data) ? () => old : andThen(right, (value) => store(target, value)), scope);
    });
  }
  const apply = binary(c.use(node), operator);
  return andThen(left, (target, scope) => {
    const old = target.get();
    return after(right(scope), (value) => store(target, apply(old, value)));
  });
}
