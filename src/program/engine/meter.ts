import type { Node } from 'acorn';
import { Fault, type FaultCode } from '../faults.js';
import type { Limits } from '../limits.js';

/** Estimates, in bytes. */
export const BOX_SIZE = 64;
export const ITEM_SIZE = 48;

const STEPS_PER_CLOCK_CHECK = 1024;
/** Text shorter than this is paid for when it is joined, and longer text when it is first read. */
const LONG_TEXT = 256;

/** Counts what a run uses. */
export class Meter {
  /** What is being evaluated, for an error's line. */
  node: Node | undefined;
  #steps = 0;
  #nextCheck = 0;
  #bytes = 0;
  #deadline: number;
  /** The lengths of the texts joined since the last read, and how many of each length have not been read yet. */
  readonly #lengths: number[] = [];
  readonly #unread = new Map<number, number>();

  constructor(readonly limits: Limits) {
    this.#deadline = performance.now() + limits.time;
  }

  fail(code: FaultCode, node = this.node): never {
    throw new Fault(code, node);
  }

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > this.#nextCheck) this.afford(0);
  }

  /** Stops the run before an operation that cannot be interrupted and may take this many steps. */
  afford(steps: number): void {
    if (this.#steps + steps > this.limits.steps) this.fail('limit-steps');
    if (performance.now() > this.#deadline) this.fail('limit-time');
    this.#nextCheck = Math.min(this.#steps + STEPS_PER_CLOCK_CHECK, this.limits.steps);
  }

  allocate(bytes: number): void {
    if (bytes > 0) this.#bytes += bytes;
    this.makeRoom(0);
  }

  /** Stops the run before an operation that cannot be interrupted and may allocate this much. */
  makeRoom(bytes: number): void {
    if (this.#bytes + bytes > this.limits.memory) this.fail('limit-memory');
  }

  /** The engine joins long texts without copying them, so that appending in a loop takes linear memory. */
  joined(text: string): string {
    this.allocate(text.length < LONG_TEXT ? text.length : 2 * ITEM_SIZE);
    if (text.length >= LONG_TEXT) this.#lengths.push(text.length);
    return text;
  }

  /** Call it before looking into a text: that is when a joined one is copied. */
  read(text: unknown): void {
    if (typeof text !== 'string' || text.length < LONG_TEXT) return;
    for (const length of this.#lengths.splice(0)) this.#unread.set(length, (this.#unread.get(length) ?? 0) + 1);
    const unread = this.#unread.get(text.length);
    if (!unread) return;
    this.#unread.set(text.length, unread - 1);
    this.allocate(text.length);
  }

  /** As `read`, for an operation that goes through all of the text. */
  scan(text: unknown): void {
    if (typeof text !== 'string' || text.length < LONG_TEXT) return;
    this.read(text);
    this.spend(text.length >> 6);
  }

  /** Stops the clock while the run waits. */
  async wait<T>(work: Promise<T>): Promise<T> {
    const start = performance.now();
    try {
      return await work;
    } finally {
      this.#deadline += performance.now() - start;
    }
  }
}
