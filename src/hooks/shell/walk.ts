import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Assignment, Command, For, ParsedScript, Redirection, SyntaxNode, Word } from 'unbash';
import { forEachChild, parse } from 'unbash';
import { type Footprint, Scope } from './footprint.js';
import { describeCommand } from './programs.js';
import { noteUnknown } from './unknown.js';
import { choicesOf, type Expander, expand, isKnown, UNKNOWN } from './words.js';

/** Loops and changes of folder multiply the work, so it is counted. */
const MAX_STEPS = 2000;
const MAX_FOLDERS = 16;

/** Zsh ties `path` and its like to the search paths, and a variable that programs obey may already be exported. */
const PLAIN_VARIABLE = /^(?:(?!.*(?:path|proxy|config))[a-z][a-z\d_]*|[A-Z]|FILE|DIR|ROOT|SRC|OUT)$/;

/** The folders that the shell may be in after a command: if it succeeded, and in any case. */
interface After {
  readonly ok: readonly string[];
  readonly any: readonly string[];
}

const union = (...lists: (readonly string[])[]): string[] => [...new Set(lists.flat())];
const either = (folders: readonly string[]): After => ({ ok: folders, any: folders });

/** Follows every path through a script, and notes what each of its commands could do. Only listed syntax is understood. */
export class Walk {
  readonly #variables = new Map<string, string>();
  readonly #certain = new Set<SyntaxNode | undefined>();

  constructor(
    private readonly print: Footprint,
    private readonly budget = { steps: MAX_STEPS },
  ) {}

  source(text: string, cwd: string): void {
    const script = parse(text);
    // Only at the top of a script is an assignment sure to have run by the time that the next statement does.
    for (const { command, background } of script.commands)
      if (!background) this.#certain.add(command.type === 'AndOr' ? command.commands[0] : command);
    this.#script(script, text, cwd);
  }

  #script(script: ParsedScript | undefined, text: string, cwd: string): void {
    if (!script || script.errors?.length) noteUnknown([text], new Scope(this.print, cwd));
    if (script) this.#sequence(script.commands, [cwd]);
  }

  #sequence(nodes: readonly SyntaxNode[], folders: readonly string[]): After {
    return either(nodes.reduce((now, node) => this.#node(node, now).any, folders));
  }

  #node(node: SyntaxNode, folders: readonly string[]): After {
    this.budget.steps -= folders.length;
    if (this.budget.steps < 0 || folders.length > MAX_FOLDERS)
      throw new RangeError('The script is too complex to follow.');
    switch (node.type) {
      case 'Command': {
        const ok = union(folders.map((cwd) => this.#command(node, cwd)));
        return { ok, any: union(folders, ok) };
      }
      case 'Statement':
        return this.#node(node.command, folders);
      case 'AndOr': {
        let after = either(folders);
        for (const [index, command] of node.commands.entries()) {
          const isFallback = node.operators[index - 1] === '||';
          const next = this.#node(command, isFallback ? after.any : after.ok);
          after = { ok: isFallback ? union(after.ok, next.ok) : next.ok, any: union(after.any, next.any) };
        }
        return after;
      }
      case 'Pipeline':
      case 'CompoundList':
        return this.#sequence(node.commands, folders);
      case 'Subshell':
        this.#node(node.body, folders);
        return either(folders);
      case 'BraceGroup':
        return this.#node(node.body, folders);
      case 'Redirected':
        for (const cwd of folders) for (const redirect of node.redirects) this.#redirect(redirect, cwd);
        return this.#node(node.command, folders);
      case 'If':
        return this.#sequence(childrenOf(node), folders);
      case 'Elif':
        return this.#sequence([node.clause, node.then], folders);
      case 'For':
        return this.#loop(node, folders);
      default:
        for (const cwd of folders) if (!this.#isPlainTest(node, cwd)) this.#giveUp(node, cwd);
        return either(folders);
    }
  }

  #isPlainTest(node: SyntaxNode, cwd: string): boolean {
    if (node.type !== 'TestCommand' || node.expression.type !== 'TestUnary') return false;
    const { operator, operand } = node.expression;
    describeCommand(['test', operator, ...expand(operand, this.#expander(cwd))], new Scope(this.print, cwd), () => {});
    return true;
  }

  /** Whatever stands inside syntax that is not understood is still looked through. */
  #giveUp(node: SyntaxNode, cwd: string): void {
    const scope = new Scope(this.print, cwd);
    noteUnknown(node.type === 'Word' ? expand(node, this.#expander(cwd)) : [], scope);
    if (node.type === 'Word') return;
    if (node.type === 'Assignment') this.#variables.set(node.name, UNKNOWN);
    if (node.type === 'ParameterExpansion') this.print.readsSecrets ||= !this.#variables.has(node.parameter);
    for (const child of childrenOf(node)) this.#node(child, [cwd]);
  }

  #loop(node: For, folders: readonly string[]): After {
    const name = node.name.value;
    const values = folders.flatMap((cwd) =>
      (node.wordlist ?? []).flatMap((word) => expand(word, this.#expander(cwd), true)),
    );
    const isPlain = PLAIN_VARIABLE.test(name) && values.length > 0 && values.every(isKnown);
    if (!isPlain) for (const cwd of folders) noteUnknown(values, new Scope(this.print, cwd));
    let now = folders;
    for (const value of isPlain ? values : [UNKNOWN]) {
      this.#variables.set(name, value);
      now = this.#node(node.body, now).any;
    }
    this.#variables.set(name, UNKNOWN);
    return either(now);
  }

  /** Gives the folder that the shell is in if the command succeeds. */
  #command(node: Command, cwd: string): string {
    const scope = new Scope(this.print, cwd);
    const wordsOf = (word: Word): string[] => expand(word, this.#expander(cwd));
    const words: string[] = [];
    const items = [...node.prefix, ...(node.name ? [node.name] : []), ...node.suffix];
    for (const item of items) {
      if (item.type === 'Word') words.push(...wordsOf(item));
      else if (item.type !== 'Assignment') this.#redirect(item, cwd);
      else if (node.name && item.value.type === 'Word' && !item.index && !item.append && node.prefix.includes(item))
        words.push(...(words.length === 0 ? ['env'] : []), `${item.name}=${wordsOf(item.value).join(' ')}`);
      else if (items.length > 1 || !this.#certain.has(node) || !this.#assign(item, cwd)) this.#giveUp(item, cwd);
    }
    const [name, folder = homedir(), ...rest] = words;
    if (name === 'cd' && rest.length === 0 && isKnown(folder) && /^[^-+=]/.test(folder)) return resolve(cwd, folder);
    if (name !== undefined)
      describeCommand(words, scope, (script) => new Walk(this.print, this.budget).source(script, cwd));
    return cwd;
  }

  #assign({ name, value, index, append }: Assignment, cwd: string): boolean {
    if (value.type !== 'Word' || index || append || !PLAIN_VARIABLE.test(name)) return false;
    const [word = UNKNOWN] = expand(value, this.#expander(cwd));
    // An assignment is expanded by other rules than a word is, so only plain text is taken as known.
    this.#variables.set(name, /^[\w./"'-]+$/.test(value.text) ? word : UNKNOWN);
    return true;
  }

  #redirect(node: Redirection, cwd: string): void {
    const scope = new Scope(this.print, cwd);
    const at = this.#expander(cwd);
    if (node.descriptor?.type === 'FileDescriptorVariable') noteUnknown([], scope);
    if (node.type === 'HereDoc') {
      for (const part of node.body.parts ?? []) choicesOf(part, at, true);
      // Shells disagree on whether a line that a backslash continues can end the document.
      if (!node.delimiter?.quoted && node.body.text.includes('\\\n')) noteUnknown([node.body.text], scope);
      this.print.input.push(node.body.text);
      return;
    }
    const words = node.target ? expand(node.target, at) : [UNKNOWN];
    if (node.type === 'HereString') this.print.input.push(...words);
    if (node.type === 'HereString' || (node.operator.endsWith('&') && /^(?:\d+|-)$/.test(words.join(' ')))) return;
    const reads = node.operator === '<' || node.operator === '<>';
    const isNoted =
      words.every(isKnown) && (!reads || scope.read(words)) && (node.operator === '<' || scope.write(words));
    if (!isNoted) noteUnknown(words, scope);
  }

  #expander(cwd: string): Expander {
    return {
      scope: new Scope(this.print, cwd),
      variables: this.#variables,
      substitute: (script, text) => this.#script(script, text, cwd),
      giveUp: (part) => this.#giveUp(part, cwd),
    };
  }
}

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  forEachChild(node, (child) => void children.push(child));
  return children;
}
