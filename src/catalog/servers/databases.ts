import { type CatalogEntry, each, IRREVERSIBLE, READ, READ_OWN, runsSql } from '../entry.js';

export const postgres: CatalogEntry = {
  name: 'postgres',
  origins: ['npm:@modelcontextprotocol/server-postgres', 'bin:mcp-server-postgres', 'image:mcp/postgres'],
  version: '0.6.2',
  checked: true,
  tools: {
    // The server opens a read-only transaction, but a statement can commit it and go on.
    query: runsSql('sql'),
  },
};

export const supabase: CatalogEntry = {
  name: 'supabase',
  origins: ['npm:@supabase/mcp-server-supabase', 'bin:mcp-server-supabase', 'url:https://mcp.supabase.com/mcp'],
  version: '0.13.0',
  checked: true,
  tools: {
    // Only the project's developers write its schema, functions and settings.
    ...each(
      `list_organizations get_organization list_projects get_project get_project_url get_publishable_keys
       get_cost confirm_cost list_tables list_extensions list_migrations get_advisors generate_typescript_types
       list_edge_functions get_edge_function list_storage_buckets get_storage_config`,
      READ_OWN,
    ),
    // A branch can be named after a pull request.
    list_branches: READ,
    search_docs: { reads: ['untrusted'], effect: 'none' },
    execute_sql: runsSql('query'),
    query_logs: runsSql('sql'),
    ...each(
      `apply_migration deploy_edge_function update_storage_config create_project pause_project restore_project
       create_branch delete_branch merge_branch reset_branch rebase_branch`,
      IRREVERSIBLE,
    ),
  },
};
