import type { Args } from '../kernel/call.js';
import type { Contract } from '../kernel/contract.js';
import { select } from '../targets/fields.js';
import { wildcard } from '../targets/pattern.js';

type Scalar = string | number | boolean;

/** A test on one argument: equal to this or one of these, given or not, or fitting one of these `*` patterns. */
export type Condition =
  Scalar | readonly Scalar[] | { readonly present: boolean } | { readonly like: readonly string[] };

/** Fields that replace the contract's own when every condition holds. */
export type Variant = Partial<Contract> & { readonly if: Readonly<Record<string, Condition>> };

/** A contract that may vary by argument. The first variant that fits applies. */
export interface VaryingContract extends Contract {
  readonly when?: readonly Variant[];
}

export function variantFor(contract: VaryingContract, args: Args): Contract {
  const variant = contract.when?.find((each) =>
    Object.entries(each.if).every(([field, condition]) => holds(condition, select(args, field))),
  );
  return variant ? { ...contract, ...variant } : contract;
}

function holds(condition: Condition, values: readonly unknown[]): boolean {
  if (typeof condition === 'object' && 'present' in condition) {
    return values.some((value) => value !== '') === condition.present;
  }
  const fits = (value: unknown): boolean =>
    typeof condition === 'object' && 'like' in condition
      ? typeof value === 'string' && condition.like.some((pattern) => wildcard(pattern)(value))
      : [condition].flat().includes(value as Scalar);
  return values.length > 0 && values.every(fits);
}
