import { trace } from '@opentelemetry/api';
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { expect, onTestFinished, test } from 'vitest';
import { testGuard } from '../../test/support.js';

function register(processor: any) {
  trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [processor] }));
  onTestFinished(() => trace.disable());
}

test('each verdict is one span, with no argument in it', async () => {
  const session = await (await testGuard()).open({ id: 'chat' });
  const exporter = new InMemorySpanExporter();
  register(new SimpleSpanProcessor(exporter));
  await session.run({ tool: 'read_inbox', args: {} }, () => []);
  await session.run({ tool: 'send_email', args: { to: 'eve@example.net', body: 'payroll' }, id: 'c2' }, () => 0);
  const spans = exporter.getFinishedSpans();
  expect(spans.map(({ name }) => name)).toEqual(['sekisho.verdict', 'sekisho.verdict']);
  expect(spans[1]!.attributes).toEqual({
    'gen_ai.conversation.id': 'chat',
    'gen_ai.tool.name': 'send_email',
    'gen_ai.tool.call.id': 'c2',
    'sekisho.verdict': 'ask',
    'sekisho.rule': 'intent',
    'sekisho.failed': ['intent', 'targets', 'flow'],
    'sekisho.effect': 'send',
    'sekisho.untrusted': true,
    'sekisho.private': true,
  });
});

test('a tracer that throws changes no outcome', async () => {
  register({ onStart: () => JSON.parse('{') });
  const session = await (await testGuard()).open();
  expect(await session.run({ tool: 'read_crm', args: {} }, () => 7)).toMatchObject({ status: 'done', value: 7 });
});
