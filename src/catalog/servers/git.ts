import { type CatalogEntry, each, IRREVERSIBLE, READ } from '../entry.js';

const targets = { repo_path: 'path' };
const showsDiff = { ...READ, targets, diff: true };

export const git: CatalogEntry = {
  name: 'git',
  origins: ['pypi:mcp-server-git', 'bin:mcp-server-git', 'image:mcp/git'],
  version: '2026.10.19',
  checked: true,
  tools: {
    ...each('git_status git_log git_branch', { ...READ, targets }),
    ...each('git_diff_unstaged git_diff_staged git_diff', showsDiff),
    // Given `revision:path`, it answers with a bare file, which may be a key.
    git_show: { ...showsDiff, when: [{ if: { revision: { like: ['*:*'] } }, reads: ['untrusted', 'secret'] }] },
    ...each('git_add git_reset git_create_branch', { reads: [], effect: 'write', targets }),
    // Both run the repository's hooks, and so whatever project code those call.
    ...each('git_commit git_checkout', { ...IRREVERSIBLE, targets, executes: true }),
  },
};
