import type { Rules } from '../../guard/rules.js';
import type { Session } from '../../guard/session.js';
import type { VaryingContract } from '../../guard/variants.js';
import { NO_CONTRACT } from '../../kernel/contract.js';
import { labelOf } from '../../kernel/label.js';

/** The contract that the config gives a server's method, under a key such as `docs/resources/read`. */
export function writtenContract(rules: Rules, server: string, method: string): VaryingContract | undefined {
  const { contract } = rules.describe(method, server);
  return contract === NO_CONTRACT ? undefined : contract;
}

/** Labels the session for what a server answers to a method that is no tool. It must finish before that is sent on. */
export function observe(session: Session, server: string, method: string): Promise<void> {
  const { reads } = writtenContract(session.rules, server, method) ?? NO_CONTRACT;
  const source = `${server}/${method}`;
  return session.observe(labelOf(reads, source), source);
}
