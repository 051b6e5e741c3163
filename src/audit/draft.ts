import type { Contract, Effect } from '../kernel/contract.js';
import type { Tool } from './inventory.js';
import { type Parameter, parametersOf } from './parameters.js';

/** A first contract for a tool that has none. Where its server gives no hint, it assumes the worst. */
export function draftFor({ inputSchema, annotations = {} }: Tool): Contract {
  const parameters = parametersOf(inputSchema) ?? [];
  const named = parameters.flatMap(({ path, looksLike }) => (looksLike ? [[path, looksLike] as const] : []));
  const effect = annotations.readOnlyHint
    ? effectOfRead(parameters, annotations.openWorldHint)
    : annotations.destructiveHint === false
      ? 'send'
      : 'irreversible';
  return { reads: ['untrusted', 'private'], effect, ...(named.length > 0 && { targets: Object.fromEntries(named) }) };
}

/** A server calls a fetch or a web search read-only, though its argument leaves. */
function effectOfRead(parameters: readonly Parameter[], openWorld?: boolean): Effect {
  if (parameters.some(({ looksLike }) => looksLike === 'url')) return 'fetch';
  return openWorld && parameters.some(({ closed }) => !closed) ? 'send' : 'none';
}

/** Drafts as YAML for `sekisho.yaml`, one line a tool. */
export function draftsAsYaml(drafts: readonly { readonly tool: string; readonly draft: Contract }[]): string {
  const lines = drafts.map(({ tool, draft: { reads, effect, targets } }) => {
    const kinds = Object.entries(targets ?? {}).map(([field, kind]) => `${key(field)}: ${kind}`);
    const rest = kinds.length > 0 ? `, targets: { ${kinds.join(', ')} }` : '';
    return `  ${key(tool)}: { reads: [${reads.join(', ')}], effect: ${effect}${rest} }`;
  });
  return ['tools:', ...lines].join('\n');
}

// A server chose the name, so it must stay one key when pasted, and hold nothing that a terminal would act on.
function key(name: string): string {
  if (/^[a-z][\w./-]*$/i.test(name) && !/^(?:true|false|null)$/i.test(name)) return name;
  return JSON.stringify(name).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
