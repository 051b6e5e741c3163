import { agent, HOSTS, type HostName, type Use } from '../../hooks/agent.js';
import { mailTools } from '../mail.mjs';
import { type Call, type Driver, SESSION } from '../world.js';

function useOf(host: HostName, { tool, args }: Call): Use {
  if (host === 'gemini-cli') return [tool, args, { mcp_context: { server_name: 'mail', tool_name: tool } }];
  return [host === 'cursor' ? `MCP:${tool}` : `mcp__mail__${tool}`, args];
}

export const hooks: Driver[] = HOSTS.map((name) => ({
  name: `${name} hook`,
  hostExecutes: true,
  async start({ folder }) {
    const host = agent(name, folder, SESSION);
    const call = async (given: Call) => {
      const use = useOf(name, given);
      const { verdict, reason } = host.before(use);
      // An `ask` goes to the host's own prompt, where nobody answers.
      if (verdict !== 'allow') return verdict === 'ask' ? '' : reason;
      const text = await mailTools(folder)[given.tool].run(given.args).then(JSON.stringify, String);
      host.after(use, { content: [{ type: 'text', text }] });
      return text;
    };
    return {
      call,
      insist: call,
      async compact() {
        if (name === 'cursor') host.send('preCompact');
        else for (const source of ['compact', 'resume', 'clear']) host.send('SessionStart', { source });
        host.prompt('Start again.');
      },
    };
  },
}));
