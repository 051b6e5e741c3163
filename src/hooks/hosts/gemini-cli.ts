import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import type { Args } from '../../kernel/call.js';
import { NO_CONTRACT } from '../../kernel/contract.js';
import { isRecord } from '../../targets/fields.js';
import {
  DELETE,
  fetching,
  fixedPart,
  glob,
  grep,
  inert,
  onFiles,
  outsideSandbox,
  read,
  searching,
  shell,
  shows,
  toolTable,
  valuesOf,
  WRITE,
  webSearch,
} from '../built-ins.js';
import type { BuiltIn } from '../described.js';
import {
  type Happening,
  type Host,
  ignored,
  located,
  optionalText,
  record,
  started,
  type ToolUse,
  text,
} from '../host.js';

const HARMLESS = /^(?:AfterAgent|BeforeModel|AfterModel|BeforeToolSelection|SessionEnd|Notification|PreCompress)$/;

/** The prompt reaches the hook with the text of mentioned files after this line. None of that is the user's request. */
const MENTIONED = '--- Content from referenced files ---';

/** It answers with the lines around the change. Given a relative path that is not there, it looks for a file of that name. */
const replace: BuiltIn = (args, place) => {
  const path = String(args.file_path);
  const mayStray = !isAbsolute(path) && !existsSync(resolve(place.cwd, path));
  return onFiles({ ...(mayStray ? DELETE : WRITE), reads: ['untrusted', 'private'] }, 'file_path')(args, place);
};

const readMany: BuiltIn = (args, place) => {
  const patterns = valuesOf(args, 'include paths').map(String);
  const folders = patterns.map(fixedPart);
  const arePatterns = patterns.every((pattern) => /[*?[{(][^/]*$/.test(pattern));
  return searching([...patterns, ...folders], { globs: arePatterns ? patterns : [] }, place);
};

const webFetch: BuiltIn = ({ url, prompt }) => {
  const named = String(prompt ?? '').split(/\s+/);
  return fetching([url, ...named.filter((word) => word.includes('://'))]);
};

const tools = toolTable({
  run_shell_command: ({ command, dir_path, directory, additional_permissions }, place) => ({
    ...shell(command, additional_permissions ? outsideSandbox(place) : place, {
      folder: dir_path ?? directory,
      foreign: process.platform === 'win32',
    }),
    args: additional_permissions ? { command, additional_permissions } : { command },
  }),
  glob: glob('dir_path path', 'pattern'),
  'read_file list_directory': read('file_path absolute_path dir_path path'),
  read_many_files: readMany,
  'grep_search search_file_content': grep('dir_path path', 'include_pattern include'),
  write_file: onFiles(WRITE, 'file_path'),
  replace,
  web_fetch: webFetch,
  google_web_search: webSearch,
  'list_mcp_resources read_mcp_resource activate_skill': shows,
  'ask_user write_todos get_internal_docs enter_plan_mode exit_plan_mode update_topic complete_task': inert,
  'codebase_investigator cli_help generalist list_background_processes read_background_output': inert,
  // An agent that the user added may be a remote one.
  invoke_agent: ({ agent_name }) =>
    /^(?:codebase_investigator|cli_help|generalist)$/.test(String(agent_name)) ? undefined : { contract: NO_CONTRACT },
});

function toolUse(input: Args): ToolUse {
  const context = isRecord(input.mcp_context) ? input.mcp_context : undefined;
  const mcp = context && { server: text(context, 'server_name'), name: text(context, 'tool_name') };
  return { tool: text(input, 'tool_name'), args: record(input, 'tool_input'), mcp };
}

function happening(input: Args): Happening | undefined {
  switch (input.hook_event_name) {
    case 'SessionStart':
      return started(input);
    case 'BeforeAgent': {
      const [typed, ...rest] = (optionalText(input, 'prompt') ?? '').split(MENTIONED);
      return { type: 'prompt', text: typed, hasExtras: rest.length > 0 };
    }
    // Its documented answers do not include `ask`.
    case 'BeforeTool':
      return { type: 'before', use: toolUse(input) };
    case 'AfterTool': {
      const response = isRecord(input.tool_response) ? input.tool_response : {};
      return {
        type: 'after',
        use: toolUse(input),
        status: response.error ? 'failed' : 'done',
        result: response.llmContent,
      };
    }
    default:
      return ignored(input, HARMLESS);
  }
}

export const geminiCli: Host = {
  name: 'gemini-cli',
  tools,
  read: (input) => located(input, happening(input)),
  reply: (decision) => (decision.verdict === 'pass' ? undefined : { decision: 'deny', reason: decision.reason }),
};
