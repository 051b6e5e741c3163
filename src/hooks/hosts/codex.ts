import { inert, patch, read, shell, shows, toolTable, webSearch } from '../built-ins.js';
import { type Host, located } from '../host.js';
import { happening, reply } from './claude-code.js';

const tools = toolTable({
  // The model may give a command a folder of its own, and Codex does not tell the hook.
  Bash: ({ command, workdir }, place) =>
    shell(command, place, { folder: workdir, adrift: workdir === undefined, foreign: process.platform === 'win32' }),
  apply_patch: patch('command input patch'),
  view_image: read('path'),
  web_search: webSearch,
  'list_mcp_resources list_mcp_resource_templates read_mcp_resource': shows,
  'update_plan request_user_input tool_search spawn_agent send_input wait_agent resume_agent close_agent': inert,
});

/** Codex speaks Claude Code's protocol, but lets a call run when a hook answers `ask`. */
export const codex: Host = {
  name: 'codex',
  tools,
  read(input) {
    const event = happening(input);
    return located(input, event?.type === 'before' ? { ...event, canAsk: false } : event);
  },
  reply,
};
