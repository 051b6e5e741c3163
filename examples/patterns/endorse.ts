// Labelled values in your own code, and the escape hatch.
import assert from 'node:assert/strict';
import { tool } from 'ai';
import { createGuard } from 'sekisho';
import { callTool, labelled } from 'sekisho/patterns';
import { unsafeEndorse } from 'sekisho/unsafe';
import { z } from 'zod';

const vendors = new Set(['XX00 1234']);
const tools = { pay_deposit: tool({ inputSchema: z.object({ account: z.string() }), execute: () => 'Paid.' }) };
const guard = await createGuard({
  config: {
    store: 'memory',
    tools: { pay_deposit: { reads: [], effect: 'irreversible', targets: { account: 'account' } } },
  },
});
const session = await guard.open();

const invoice = labelled({ iban: 'XX00 1234' }, ['untrusted'], 'upload');
const account = invoice.map(({ iban }) => (vendors.has(iban) ? iban : assert.fail('Not a vendor.')));
const asked = await callTool(session, tools, 'pay_deposit', { account });

const payee = await unsafeEndorse(session, account, { because: 'is in our vendor table' });
const paid = await callTool(session, tools, 'pay_deposit', { account: payee });

assert.deepEqual([asked.verdict.verdict, paid.status], ['ask', 'done']);
await guard.close();
