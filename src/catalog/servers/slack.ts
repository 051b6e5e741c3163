import { type CatalogEntry, each, READ } from '../entry.js';

const targets = { channel_id: 'channel' };

export const slack: CatalogEntry = {
  name: 'slack',
  origins: ['npm:@modelcontextprotocol/server-slack', 'bin:mcp-server-slack', 'image:mcp/slack'],
  version: '2025.4.25',
  checked: true,
  tools: {
    slack_list_channels: { ...READ, trusted: { 'channels.id': 'channel' } },
    // A user's id is also the channel for a direct message to them.
    ...each('slack_get_channel_history slack_get_thread_replies', {
      ...READ,
      targets,
      authors: { 'messages.user': 'channel' },
    }),
    ...each('slack_get_users slack_get_user_profile', READ),
    ...each('slack_post_message slack_reply_to_thread slack_add_reaction', { reads: [], effect: 'send', targets }),
  },
};
