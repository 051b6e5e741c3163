import { type CatalogEntry, each, INERT, READ, READ_OWN } from '../entry.js';

const targets = { path: 'path' };

export const filesystem: CatalogEntry = {
  name: 'filesystem',
  origins: ['npm:@modelcontextprotocol/server-filesystem', 'bin:mcp-server-filesystem', 'image:mcp/filesystem'],
  version: '2026.8.31',
  checked: true,
  base: 'first-folder',
  tools: {
    // A file's name comes from whoever made the file, so a listing is as untrusted as the contents.
    ...each(
      `read_file read_text_file read_media_file
       list_directory list_directory_with_sizes directory_tree search_files`,
      { ...READ, targets },
    ),
    read_multiple_files: { ...READ, targets: { paths: 'path' } },
    get_file_info: { ...READ_OWN, targets },
    list_allowed_directories: INERT,
    ...each('write_file create_directory', { reads: [], effect: 'write', targets }),
    // It answers with a diff, which holds lines of the file.
    edit_file: { ...READ, effect: 'write', targets, when: [{ if: { dryRun: true }, effect: 'none' }] },
    move_file: { reads: [], effect: 'write', targets: { source: 'path', destination: 'path' } },
  },
};
