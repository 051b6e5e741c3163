import type { CallExpression, Expression, MemberExpression, NewExpression } from 'acorn';
import { type FunctionNode, keyName } from '../check/tree.js';
import { FUNCTIONS } from '../library/globals.js';
import { methodOf } from '../library/methods.js';
import { bind, bindItems } from './bindings.js';
import { link, SKIPPED, skipping } from './chains.js';
import { andThen, type Compiler, type Run, type Scope } from './compiler.js';
import { expression } from './expressions.js';
import { after, type Later } from './later.js';
import { type Items, items } from './literals.js';
import type { Use } from './machine.js';
import { getMember } from './members.js';
import { BOX_SIZE, ITEM_SIZE } from './meter.js';
import { statement } from './statements.js';
import { PLAIN } from './tag.js';
import { Closure, Dict, shapeOf, UNDEFINED, Value } from './value.js';

/** A function of the language. Whatever decides its result goes to `m.branch`, and the result then carries it. */
export type BuiltIn = (use: Use, args: readonly Value[]) => Later<Value>;

export function call(c: Compiler, node: CallExpression | NewExpression): Run {
  const use = c.use(node);
  const { m, region } = use;
  const args = items(c, node.arguments);
  const apply = (given: Items, work: BuiltIn): Later<Value> =>
    m.framed(() => {
      m.node = node;
      m.spend(1);
      m.branch(given.shape, region);
      return work(use, given.items);
    });
  const callWith = (scope: Scope, work: BuiltIn): Later<Value> => after(args(scope), (given) => apply(given, work));

  const global = c.script.names.globals.get(node.callee);
  if (global !== undefined) {
    const work = builtIn(c, node.type === 'NewExpression' ? `new ${global}` : global);
    return andThen(args, (given) => apply(given, work));
  }
  const { callee } = node;
  const name = callee.type === 'MemberExpression' ? keyName(callee) : undefined;
  if (name === undefined) {
    return link(c, node as CallExpression, expression(c, callee as Expression), (target, scope) =>
      callWith(scope, (_, given) => m.invoke(target, given, region)),
    );
  }
  const member = callee as MemberExpression;
  const key = new Value(name, PLAIN);
  const skips = skipping(c, node as CallExpression);
  return link(c, member, expression(c, member.object as Expression), (self, scope) => {
    const own = self.data instanceof Dict || self.data === null || self.data === undefined;
    const field = own ? getMember(m, self, key, member) : UNDEFINED.and(self.tag);
    const method = field.data === undefined ? methodOf(self.data, name) : undefined;
    m.risk(field.tag);
    if (skips?.(method ? new Value(name, field.tag) : field)) return SKIPPED;
    return callWith(scope, (_, given) => {
      if (!method) return m.invoke(field, given, region);
      m.branch(shapeOf(self).and(field.tag), region);
      return method(use, self, given);
    });
  });
}

function builtIn({ host }: Compiler, name: string): BuiltIn {
  if (name === 'extract') return (use, args) => host.extract(use, args);
  if (name.startsWith('tools.')) return (use, [args = UNDEFINED]) => host.tool(use, name.slice('tools.'.length), args);
  return FUNCTIONS.get(name) as BuiltIn;
}

export function closure(c: Compiler, node: FunctionNode): (scope: Scope) => Value {
  const { m } = c;
  const [site, enter, parameters] = [c.site(node), c.entering(node), bindItems(c, node.params, 'declare')];
  const named = node.type === 'FunctionExpression' && node.id ? bind(c, node.id, 'declare') : undefined;
  const body = node.body.type === 'BlockStatement' ? statement(c, node.body) : expression(c, node.body);
  const run = andThen(body as Run<unknown>, (result) => {
    m.stack.pop();
    return result instanceof Value ? result : UNDEFINED;
  });
  return (outer) => {
    m.allocate(BOX_SIZE);
    for (let kept: Scope | undefined = outer; kept && !kept.isCounted; kept = kept.parent) {
      kept.isCounted = true;
      m.allocate(kept.slots.length * ITEM_SIZE);
    }
    const start = (args: readonly Value[]): Later<Value> => {
      // Recursion can build in its arguments what a loop would build in a variable.
      const steering = m.stack.includes(node) ? m.control : PLAIN;
      if (m.stack.push(node) > m.limits.depth) m.fail('limit-depth');
      const scope = enter(outer);
      named?.(scope, self);
      const bound = parameters(scope, args, steering);
      return bound instanceof Promise ? bound.then(() => run(scope)) : run(scope);
    };
    const self: Value = new Value(new Closure(site, (args) => m.framed(() => start(args))), PLAIN);
    return self;
  };
}
