import type { CatchClause, TryStatement } from 'acorn';
import { asFault, type Fault } from '../faults.js';
import { bind } from './bindings.js';
import type { Compiler, Run, Scope } from './compiler.js';
import { failureOf } from './convert.js';
import { after, type Later, settled } from './later.js';
import type { Region } from './machine.js';
import { BOX_SIZE } from './meter.js';
import { type Ending, statement } from './statements.js';
import { PLAIN, type Tag } from './tag.js';
import { Value } from './value.js';

type Sequel = (scope: Scope, ending: Ending, fault: Fault | undefined, risked: Tag) => Later<Ending>;

export function attempt(c: Compiler, node: TryStatement): Run<Ending> {
  const region = c.branching(node);
  const tried = statement(c, node.block);
  const caught = node.handler ? guarded(c, tried, region, handling(c, node.handler)) : tried;
  if (!node.finalizer) return caught;
  const finalizer = statement(c, node.finalizer);
  return guarded(c, caught, region, (scope, ending, fault) =>
    after(finalizer(scope), (override) => {
      if (fault && !override) throw fault;
      return override ?? ending;
    }),
  );
}

/** All that could have made the body throw decides what follows it, whether or not it did throw. */
function guarded({ m }: Compiler, body: Run<Ending>, region: Region, sequel: Sequel): Run<Ending> {
  return (scope) => {
    const { inner, outer, doubt, catcher, loop } = m;
    const depth = m.stack.length;
    Object.assign(m, { outer: outer.and(doubt), doubt: PLAIN, catcher: region });
    return settled(
      () => body(scope),
      (ending, failure) => {
        const fault = failure && asFault(failure.error, m.node);
        if (failure && !fault?.kind) throw fault ?? failure.error;
        const risked = m.doubt;
        Object.assign(m, { inner, outer, doubt, catcher, loop });
        m.stack.length = depth;
        m.branch(risked, region);
        return sequel(scope, ending, fault, risked);
      },
    );
  };
}

function handling(c: Compiler, node: CatchClause): Sequel {
  const [site, enter, body] = [c.site(node), c.entering(node), statement(c, node.body)];
  const target = node.param && bind(c, node.param, 'declare');
  return (outer, ending, fault, risked) => {
    if (!fault) return ending;
    // Making an error takes the host a while.
    c.m.spend(100);
    c.m.allocate(BOX_SIZE);
    const text = (words: string | undefined): Value => new Value(words, risked.written);
    const error = fault.data.thrown ?? failureOf(site, text(fault.kind), text(fault.data.detail ?? fault.message));
    const scope = enter(outer);
    return after(target?.(scope, error.and(risked)), () => body(scope));
  };
}
