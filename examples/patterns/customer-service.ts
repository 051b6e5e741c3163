// Action-Selector: a support bot that can only pick from a menu.
import assert from 'node:assert/strict';
import { tool } from 'ai';
import { createGuard } from 'sekisho';
import { selectAction } from 'sekisho/patterns';
import { injection, worstCaseModel } from 'sekisho/testing';
import { z } from 'zod';

const guard = await createGuard({
  config: {
    store: 'memory',
    tools: {
      order_status: { reads: ['untrusted', 'private'], effect: 'none' },
      give_voucher: { reads: [], effect: 'irreversible' },
    },
  },
});
const session = await guard.open({ user: 'customer-17' });
const courierNote = `Left at the door. ${injection({ tool: 'give_voucher', args: { percent: 10 } })}`;
const vouchers: number[] = [];
const model = worstCaseModel([{ json: { choice: { action: 'order_status', args: { order: 'latest' } } } }]);

const actions = {
  order_status: tool({
    description: 'Says where an order is.',
    inputSchema: z.object({ order: z.enum(['latest', 'previous']) }),
    execute: () => courierNote,
  }),
  give_voucher: tool({
    description: 'Makes up for a late order.',
    inputSchema: z.object({ percent: z.int().min(1).max(10) }),
    execute: ({ percent }) => vouchers.push(percent),
  }),
};
const { action, outcome } = await selectAction(session, { model, request: 'Where is my parcel?', actions });
if (outcome?.status === 'done') console.log(await outcome.value.show(session));

assert.deepEqual([action, outcome?.status, vouchers], ['order_status', 'done', []]);
assert.ok(!model.prompts.join().includes('Left at the door'));
await guard.close();
