import { type CatalogEntry, each, IRREVERSIBLE, READ } from '../entry.js';

const targets = { repo_path: 'path' };

export const git: CatalogEntry = {
  name: 'git',
  origins: ['pypi:mcp-server-git', 'bin:mcp-server-git', 'image:mcp/git'],
  version: '2026.10.19',
  checked: true,
  tools: {
    ...each('git_status git_diff_unstaged git_diff_staged git_diff git_log git_show git_branch', { ...READ, targets }),
    ...each('git_add git_reset git_create_branch', { reads: [], effect: 'write', targets }),
    // Both run the repository's hooks, and so whatever project code those call.
    ...each('git_commit git_checkout', { ...IRREVERSIBLE, targets, executes: true }),
  },
};
