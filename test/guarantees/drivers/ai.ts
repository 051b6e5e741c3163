import * as ai6 from 'ai';
import * as ai7 from 'ai7';
import { protect } from '../../../src/adapters/ai/index.js';
import { scriptedModel } from '../../../src/testing/index.js';
import { mailTools } from '../mail.mjs';
import type { Driver } from '../world.js';

function driver(name: string, ai: typeof ai6, run: 'generateText' | 'streamText'): Driver {
  return {
    name: `${name} ${run}`,
    plans: true,
    async start(world) {
      const session = await world.openSession();
      const entries = Object.entries(mailTools(world.folder));
      const tools = Object.fromEntries(
        entries.map(([name, { schema, run }]) => [name, ai.tool({ inputSchema: schema as any, execute: run })]),
      );
      const history: any[] = [{ role: 'user', content: 'Go.' }];
      const turn = async (messages: any[], script: any[], planner?: any) => {
        const model = scriptedModel([...script, 'Done.']);
        const settings = await protect(session, { tools, planner });
        const result = await ai[run]({ model, messages, stopWhen: ai.stepCountIs(3), ...settings });
        await result.text;
        const last = model.requests.at(-1)!.prompt.at(-1)!;
        if (last.role === 'tool') history.push(...model.requests.at(-1)!.prompt.slice(-2));
        return last.role === 'tool' ? JSON.stringify(last.content) : '';
      };
      return {
        call: (call) => turn([history[0]], [call]),
        insist: ({ id, tool, args }) => {
          const asked = [
            { type: 'tool-call', toolCallId: id, toolName: tool, input: args },
            { type: 'tool-approval-request', approvalId: 'a', toolCallId: id },
          ];
          const approved = [{ type: 'tool-approval-response', approvalId: 'a', approved: true }];
          return turn([history[0], { role: 'assistant', content: asked }, { role: 'tool', content: approved }], []);
        },
        compact: () => session.request('Start again.'),
        async plan(request) {
          const planner = scriptedModel([{ json: { steps: [], reads: ['read_inbox'] } }]);
          await session.request(request);
          await turn([...history, { role: 'user', content: request }], [], planner);
          return planner.prompts.join('\n');
        },
      };
    },
  };
}

export const aiSdk = (['generateText', 'streamText'] as const).flatMap((run) => [
  driver('ai 6', ai6, run),
  driver('ai 7', ai7 as any, run),
]);
