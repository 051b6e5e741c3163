import type { Node } from 'acorn';
import type { Script } from '../check/script.js';
import { after, type Later, scan } from './later.js';
import type { Machine, Region, Use } from './machine.js';
import { type Cell, Site, type Value } from './value.js';

/** The variables of one block as it runs. A slot is empty until its declaration has run. */
export class Scope {
  /** Its memory is counted once a function keeps it alive. */
  isCounted = false;

  constructor(
    readonly parent: Scope | undefined,
    readonly slots: (Value | Cell | undefined)[],
  ) {}
}

export type Run<T = Value> = (scope: Scope) => Later<T>;

/** A program's only ways out. */
export interface Host {
  tool(use: Use, name: string, args: Value): Promise<Value>;
  extract(use: Use, args: readonly Value[]): Promise<Value>;
}

/** What turning a checked script into closures needs. The closures belong to one machine, and so to one run. */
export class Compiler {
  readonly #sites = new Map<Node, Site>();

  constructor(
    readonly script: Script,
    readonly m: Machine,
    readonly host: Host,
  ) {}

  site(node: Node): Site {
    const site = this.#sites.get(node) ?? new Site();
    this.#sites.set(node, site);
    return site;
  }

  /** The code whose running depends on a choice made at this node. */
  branching(node: Node): Region {
    return this.#region(this.script.regions.after(node));
  }

  /** This one call or assignment, without its operands. */
  use(node: Node): Use {
    return { m: this.m, site: this.site(node), region: this.#region(this.script.regions.of(node)) };
  }

  /** Enters the node's scope, if it declares anything. */
  entering(node: Node): (outer: Scope) => Scope {
    const size = this.script.names.scopes.get(node);
    return size ? (outer) => new Scope(outer, new Array(size)) : (outer) => outer;
  }

  #region({ nodes, throws }: { nodes: Iterable<Node>; throws: boolean }): Region {
    return { sites: new Set(Array.from(nodes, (node) => this.site(node))), throws };
  }
}

/** Evaluates one thing and goes on with it. Nothing is allocated unless it has to wait. */
export function andThen<T, U>(first: Run<T>, next: (value: T, scope: Scope) => Later<U>): Run<U> {
  return (scope) => {
    const value = first(scope);
    return value instanceof Promise ? value.then((ready) => next(ready, scope)) : next(value, scope);
  };
}

export function both<T, U, V>(first: Run<T>, second: Run<U>, next: (first: T, second: U) => Later<V>): Run<V> {
  return andThen(first, (left, scope) => {
    const right = second(scope);
    return right instanceof Promise ? right.then((ready) => next(left, ready)) : next(left, right);
  });
}

export function all<T>(runs: readonly Run<T>[]): Run<T[]> {
  const from = (scope: Scope, values: T[]): Later<T[]> => {
    while (values.length < runs.length) {
      const value = (runs[values.length] as Run<T>)(scope);
      if (value instanceof Promise) return value.then((ready) => from(scope, [...values, ready]));
      values.push(value);
    }
    return values;
  };
  return (scope) => from(scope, []);
}

/** Does something for each item in turn, waiting where it must. */
export function inTurn<T>(items: readonly T[], step: (item: T, index: number) => Later<unknown>): Later<unknown> {
  return scan(items.length, (index) => after(step(items[index] as T, index), nothing));
}

export function nothing(): undefined {
  return undefined;
}
