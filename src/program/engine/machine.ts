import type { Node } from 'acorn';
import { after, type Later } from './later.js';
import { Meter } from './meter.js';
import { PLAIN, type Tag } from './tag.js';
import { type Box, Closure, type Site, type Value } from './value.js';

/** All that a stretch of code may do, whichever way its branches go. */
export interface Region {
  /** Where the variables and boxes that it may change, and the functions that it may call, were made. */
  readonly sites: ReadonlySet<Site>;
  /** It may run a `throw` that nothing inside it catches. */
  readonly throws: boolean;
}

/** One call in the source: where its new boxes come from, and what it may do. */
export interface Use {
  readonly m: Machine;
  readonly site: Site;
  readonly region: Region;
}

/**
 * Tracks what decides that the current code runs. The invariant: before a choice is made, all that any of its
 * outcomes could change is raised by what makes the choice. So no label depends on the branch that was taken.
 */
export class Machine extends Meter {
  /** The choices made so far in the current function or call. Its result carries them. */
  inner = PLAIN;
  /** The choices that led to the current function or call. */
  outer = PLAIN;
  /** What could have thrown by now: anything at all inside a `try`, and outside one only a `throw`. */
  doubt = PLAIN;
  /** The innermost `try` statement that is running. */
  catcher: Region | undefined;
  /** The functions that are running. */
  readonly stack: Node[] = [];
  /** The number of the outermost loop that is running. */
  loop: number | undefined;
  /** For a tool's JSON text: how to parse it with a label on each record. */
  readonly parsed = new Map<Value, (use: Use) => Value>();
  #loops = 0;

  get control(): Tag {
    return this.outer.and(this.inner).and(this.doubt);
  }

  /** Data with this tag decides whether, or how, the region runs. */
  branch(tag: Tag, region: Region): void {
    if (tag === PLAIN) return;
    this.inner = this.inner.and(tag.chosen);
    this.sway(tag, region);
  }

  /** As `branch`, for a choice that is over at once. */
  sway(tag: Tag, region: Region): void {
    if (tag === PLAIN) return;
    if (region.sites.size > 0) for (const site of region.sites) site.raise(tag.chosen);
    if (this.catcher) this.risk(tag);
    else if (region.throws) this.doubt = this.doubt.and(tag.chosen);
  }

  /** Data with this tag decides whether the next operation throws. An error that nothing catches ends the run. */
  risk(tag: Tag): void {
    if (!this.catcher || tag === PLAIN) return;
    this.doubt = this.doubt.and(tag.chosen);
    for (const site of this.catcher.sites) site.raise(tag.chosen);
  }

  /** Fails closed if the analysis did not foresee that this code reaches the box, since it would not be raised. */
  reach(box: Box, region: Region): void {
    if (!region.sites.has(box.site)) throw new Error('The program reached a value that its analysis had missed.');
  }

  /** Runs work whose result carries the choices made inside it, and no others. */
  framed<A, B>(work: (a: A, b: B) => Later<Value>, a: A, b: B): Later<Value> {
    const { inner, outer } = this;
    this.outer = outer.and(inner);
    this.inner = PLAIN;
    const result = work(a, b);
    return result instanceof Promise ? this.#leaveLater(result, inner, outer) : this.#leave(result, inner, outer);
  }

  looping<T>(work: () => Later<T>): Later<T> {
    if (this.loop !== undefined) return work();
    this.loop = ++this.#loops;
    return after(work(), (result) => {
      this.loop = undefined;
      return result;
    });
  }

  /** Calls a function from inside `framed`. */
  invoke({ data, tag }: Value, args: readonly Value[], region: Region): Later<Value> {
    this.branch(tag, region);
    if (!(data instanceof Closure)) return this.fail('not-callable');
    if (!data.isBuiltIn) this.reach(data, region);
    this.spend(1);
    return data.run(args);
  }

  async #leaveLater(value: Promise<Value>, inner: Tag, outer: Tag): Promise<Value> {
    return this.#leave(await value, inner, outer);
  }

  #leave(value: Value, inner: Tag, outer: Tag): Value {
    const result = value.and(this.inner);
    this.inner = inner;
    this.outer = outer;
    return result;
  }
}
