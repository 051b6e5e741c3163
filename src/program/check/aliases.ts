import type { AnyNode, CallExpression, NewExpression, Node, Pattern, Program } from 'acorn';
import { CHANGING, FRESH } from '../library/methods.js';
import type { Names } from './names.js';
import { childrenOf, type FunctionNode, isFunction, keyName } from './tree.js';

/** Boxes and functions, each named by the node that makes it. */
type Made = ReadonlySet<Node>;

/** An assignment, a call or a `throw`. */
export interface Action {
  /** The function, or the program, that it stands in. */
  readonly owner: Node;
  /** The variables and boxes that it may change, and the functions that it may call. */
  readonly touches: Set<Node>;
}

export class TooComplex extends Error {}

const NONE: Made = new Set();
const MAX_WORK = 3_000_000;

/**
 * Works out what every assignment and call may change, through any alias or closure. It is Andersen's analysis: each
 * variable holds a set of places that make boxes, each such place has one set for all of its contents, and the program
 * is walked until no set grows.
 */
export class Aliases {
  readonly actions = new Map<Node, Action>();
  /** By variable, by parameter, and for the program all that it throws. */
  readonly #held = new Map<object, Set<Node>>();
  readonly #inside = new Map<object, Set<Node>>();
  readonly #returned = new Map<object, Set<Node>>();
  #owner: Node;
  #hasGrown = true;
  #work = 0;

  constructor(
    private readonly tree: Program,
    private readonly names: Names,
  ) {
    this.#owner = tree;
    while (this.#hasGrown) {
      this.#hasGrown = false;
      this.#flow(tree);
    }
  }

  /** The analysis of a hostile program could take cubic time. */
  spend(work: number): void {
    this.#work += work;
    if (this.#work > MAX_WORK) throw new TooComplex();
  }

  /** What the node may evaluate to. */
  #flow(node: AnyNode): Made {
    this.spend(1);
    if (this.names.globals.has(node)) return NONE;
    if (isFunction(node)) return this.#function(node);
    switch (node.type) {
      case 'Identifier':
        return this.#held.get(this.names.variables.get(node)?.binding as object) ?? NONE;
      case 'Literal':
        // Only a global pattern has a position to change.
        return node.regex?.flags.includes('g') ? new Set([node]) : NONE;
      case 'ArrayExpression':
      case 'ObjectExpression':
        return this.#make(node, this.#children(node));
      case 'SpreadElement':
        return this.#contents(this.#flow(node.argument));
      case 'MemberExpression':
        if (node.computed) this.#flow(node.property);
        return this.#contents(this.#flow(node.object));
      case 'CallExpression':
      case 'NewExpression':
        return this.#call(node);
      case 'VariableDeclarator':
        return this.#bind(node.id, node.init ? this.#flow(node.init) : NONE, false);
      case 'AssignmentExpression': {
        const value = this.#bind(node.left, this.#flow(node.right), true);
        return node.operator === '=' ? value : this.#union([value, this.#flow(node.left)]);
      }
      case 'UpdateExpression':
      case 'UnaryExpression':
        if (node.type === 'UpdateExpression' || node.operator === 'delete')
          this.#bind(node.argument as Pattern, NONE, true);
        else this.#flow(node.argument);
        return NONE;
      case 'ForOfStatement':
      case 'ForInStatement': {
        const items = this.#contents(this.#flow(node.right));
        if (node.left.type !== 'VariableDeclaration') this.#bind(node.left, items, true);
        else this.#bind(node.left.declarations[0]?.id as Pattern, items, false);
        return this.#flow(node.body);
      }
      case 'ReturnStatement':
        return this.#add(this.#returned, this.#owner, this.#children(node));
      case 'ThrowStatement':
        this.#act(node, NONE);
        return this.#add(this.#held, this.tree, this.#children(node));
      case 'CatchClause':
        if (node.param) this.#bind(node.param, this.#union([[node], this.#held.get(this.tree) ?? NONE]), false);
        return this.#flow(node.body);
      default: {
        const parts = this.#children(node);
        return /^(Logical|Conditional|Sequence|Chain|Await)Expression$|^Property$/.test(node.type) ? parts : NONE;
      }
    }
  }

  #children(node: AnyNode): Made {
    return this.#union(childrenOf(node).map((child) => this.#flow(child)));
  }

  #function(node: FunctionNode): Made {
    const [self, outer] = [new Set([node]), this.#owner];
    if (node.id) this.#bind(node.id, self, false);
    this.#owner = node;
    for (const param of node.params) this.#bind(param, this.#held.get(param) ?? NONE, false);
    this.#add(this.#returned, node, this.#flow(node.body));
    this.#owner = outer;
    return self;
  }

  #bind(node: Pattern, value: Made, assigns: boolean): Made {
    if (node.type === 'Identifier') {
      const binding = this.names.variables.get(node)?.binding;
      if (binding) this.#add(this.#held, binding, value);
      if (binding && assigns) this.#act(node, [binding.node]);
    } else if (node.type === 'MemberExpression') {
      if (node.computed) this.#flow(node.property);
      this.#change(node, this.#flow(node.object), value);
    } else if (node.type === 'AssignmentPattern') {
      this.#bind(node.left, this.#union([value, this.#flow(node.right)]), assigns);
    } else if (node.type === 'RestElement') {
      this.#bind(node.argument, this.#make(node, value), assigns);
    } else {
      for (const part of node.type === 'ArrayPattern' ? node.elements : node.properties) {
        if (part?.type === 'Property' && part.computed) this.#flow(part.key);
        if (part) this.#bind(part.type === 'Property' ? part.value : part, this.#contents(value), assigns);
      }
    }
    return value;
  }

  #call(node: CallExpression | NewExpression): Made {
    const { callee } = node;
    const global = this.names.globals.get(callee);
    const method = global === undefined && callee.type === 'MemberExpression' ? keyName(callee) : undefined;
    const self = method !== undefined && callee.type === 'MemberExpression' ? this.#flow(callee.object) : NONE;
    const targets = method === undefined ? this.#flow(callee) : this.#contents(self);
    const args = node.arguments.map((arg) => this.#flow(arg));
    const given = this.#union(args);
    const isSpread = node.arguments.some(({ type }) => type === 'SpreadElement');
    const own = this.#invoke(node, targets, (index, isRest) => (isSpread || isRest ? given : (args[index] ?? NONE)));
    const name = global ?? method;
    if (name === undefined) return own;
    // A tool or a reader works on copies.
    if (name === 'extract' || name.startsWith('tools.')) return this.#make(node, [node]);

    // A built-in function may put anything that it can reach into a new box, or hand it to a callback.
    const reached = this.#reach(this.#union([[node], this.#contents(self), given, this.#inside.get(node) ?? NONE]));
    const called = this.#invoke(node, given, (index, isRest) =>
      index < 2 && !isRest ? reached : this.#union([reached, self]),
    );
    const made = this.#make(node, this.#union([reached, called]));
    if (name === 'Object.assign') this.#change(node, isSpread ? given : (args[0] ?? NONE), this.#contents(given));
    if (CHANGING.has(name)) this.#change(node, self, given);
    const isFresh = node.type === 'NewExpression' || FRESH.has(name);
    return this.#union(isFresh ? [own, made] : [own, reached, called, self]);
  }

  #invoke(node: Node, targets: Made, argument: (index: number, isRest: boolean) => Made): Made {
    const functions = [...targets].filter(isFunction);
    this.#act(node, functions);
    for (const { params } of functions) {
      for (const [index, param] of params.entries())
        this.#add(this.#held, param, argument(index, param.type === 'RestElement'));
    }
    return this.#union(functions.map((each) => this.#returned.get(each) ?? NONE));
  }

  #change(node: Node, boxes: Made, value: Made): void {
    this.#act(node, boxes);
    for (const box of boxes) this.#add(this.#inside, box, value);
  }

  #act(node: Node, touched: Iterable<Node>): void {
    const action = this.actions.get(node) ?? { owner: this.#owner, touches: new Set() };
    this.actions.set(node, action);
    for (const each of touched) action.touches.add(each);
  }

  #make(node: Node, contents: Iterable<Node>): Made {
    this.#add(this.#inside, node, new Set(contents));
    return new Set([node]);
  }

  #contents(boxes: Made): Made {
    return this.#union([...boxes].map((box) => this.#inside.get(box) ?? NONE));
  }

  #reach(boxes: Made): Made {
    const found = new Set(boxes);
    for (const box of found) for (const inner of this.#union([this.#inside.get(box) ?? NONE])) found.add(inner);
    return found;
  }

  #union(sets: readonly Iterable<Node>[]): Made {
    const all = new Set<Node>();
    for (const set of sets) {
      for (const node of set) {
        this.spend(1);
        all.add(node);
      }
    }
    return all;
  }

  #add(sets: Map<object, Set<Node>>, key: object, more: Made): Made {
    const set = sets.get(key) ?? new Set();
    const { size } = set;
    this.spend(more.size);
    for (const node of more) set.add(node);
    if (set.size > size) this.#hasGrown = true;
    sets.set(key, set);
    return NONE;
  }
}
