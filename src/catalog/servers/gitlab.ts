import { type CatalogEntry, each, publish, READ } from '../entry.js';

/** A call does not say whether its project is public. */
const posts = publish({ project_id: 'gitlab-project' });

export const gitlab: CatalogEntry = {
  name: 'gitlab',
  origins: ['npm:@modelcontextprotocol/server-gitlab', 'bin:mcp-server-gitlab', 'image:mcp/gitlab'],
  version: '2025.4.25',
  checked: true,
  tools: {
    ...each('search_repositories get_file_contents', READ),
    ...each('create_issue create_merge_request create_branch', posts),
    create_repository: { reads: [], effect: 'send', when: [{ if: { visibility: 'private' }, effect: 'write' }] },
    // A commit starts pipelines, and a fork copies the project to other owners.
    ...each('create_or_update_file push_files fork_repository', { ...posts, effect: 'irreversible' }),
  },
};
