import type { Label } from '../../kernel/label.js';
import type { Script } from '../check/script.js';
import { asFault } from '../faults.js';
import { Compiler, type Host, Scope } from './compiler.js';
import { Export } from './convert.js';
import type { Machine } from './machine.js';
import { statement } from './statements.js';
import { UNDEFINED, Value } from './value.js';

/** Runs a checked script to its end. Gives its value as JSON would hold it, or throws a `Fault`. */
export async function evaluate(script: Script, m: Machine, host: Host): Promise<{ value: unknown; label: Label }> {
  try {
    const run = statement(new Compiler(script, m, host), script.tree);
    const ending = await run(new Scope(undefined, []));
    const copy = new Export(m);
    const value = copy.json(ending instanceof Value ? ending : UNDEFINED);
    return { value, label: copy.tag.and(m.control).label };
  } catch (error) {
    throw asFault(error, m.node) ?? error;
  }
}
