import type { VaryingContract } from '../guard/variants.js';

/** How a config starts or reaches a server. */
export interface Launch {
  readonly command?: string;
  readonly args?: readonly string[];
  readonly url?: string;
}

/** The contracts of one known server. */
export interface CatalogEntry {
  readonly tools: Readonly<Record<string, VaryingContract>>;
}

const read: VaryingContract = { reads: ['untrusted', 'private'], effect: 'none', targets: { path: 'path' } };
const write: VaryingContract = { reads: [], effect: 'write', targets: { path: 'path' } };

const filesystem: CatalogEntry = {
  tools: {
    read_file: read,
    read_text_file: read,
    list_directory: read,
    write_file: write,
    move_file: { ...write, targets: { source: 'path', destination: 'path' } },
  },
};

/** The entry for a server, recognised from its package or URL. */
export function recognise({ command = '', args = [] }: Launch): CatalogEntry | undefined {
  return [command, ...args].some((word) => word.includes('server-filesystem')) ? filesystem : undefined;
}
