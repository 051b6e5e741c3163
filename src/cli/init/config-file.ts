import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Document, isMap, isScalar, parseDocument, YAMLMap } from 'yaml';
import { loadConfig } from '../../config/load.js';
import { Draft } from './document.js';

const OPENING = `# Sekisho's policy for this project. "sekisho audit" shows what it leaves open.\n`;

const TRUST = `trust:
  # These may receive writes and private data, even after the agent has read something untrusted.
  targets:
    path: ["./**"]
    # url: ["https://docs.example.com/**"]
    # audience: [web-search]
`;

const DETECTED = " From the hosts' settings. Remove this comment to keep init from changing it.";

/** `sekisho.yaml`, as `init` adds to it. */
export class ConfigFile extends Draft {
  readonly #document: Document;

  /** `trustsProject` says whether a new config lets agents edit its folder. */
  constructor(file: string, trustsProject: boolean) {
    super(file);
    if (this.original) loadConfig(file);
    else this.text = OPENING + (trustsProject ? TRUST : 'policy: flow\n');
    this.#document = parseDocument(this.text, { merge: true });
  }

  get servers(): Readonly<Record<string, unknown>> {
    return this.#document.toJS()?.servers ?? {};
  }

  /** Gives the name under which the server is listed, which differs if another server has its own. */
  addServer(wanted: string, server: object): string {
    const { servers } = this;
    let name = wanted.replaceAll('/', '-');
    for (let count = 2; Object.hasOwn(servers, name); count++) {
      if (isDeepStrictEqual(servers[name], server)) return name;
      name = `${wanted.replaceAll('/', '-')}-${count}`;
    }
    if (Object.keys(servers).length === 0) {
      const old = this.#document.get('servers', true) as { comment?: string; commentBefore?: string } | undefined;
      const comments = [old?.commentBefore, old?.comment].filter(Boolean).join('\n');
      this.#document.set('servers', Object.assign(new YAMLMap(), { commentBefore: comments || undefined }));
    }
    const node = this.#document.createNode(server);
    const args = isMap(node) ? node.get('args', true) : undefined;
    if (args) Object.assign(args, { flow: true });
    this.#document.setIn(['servers', name], node);
    this.#print();
    return name;
  }

  /** A value that the person wrote is theirs. */
  setSandboxed(value: boolean): void {
    const node = this.#document.get('sandboxed', true);
    if (node === undefined ? !value : !isScalar(node) || node.comment !== DETECTED || node.value === value) return;
    this.#document.set('sandboxed', Object.assign(this.#document.createNode(value), { comment: DETECTED }));
    this.#print();
  }

  /** Throws if the file would not load, before anything is written. */
  check(): void {
    loadConfig(this.#document.toJS() ?? {}, dirname(this.file));
  }

  #print(): void {
    this.text = this.#document.toString({ lineWidth: 0, flowCollectionPadding: false });
  }
}
