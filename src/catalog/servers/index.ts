import type { CatalogEntry } from '../entry.js';
import { atlassian } from './atlassian.js';
import { postgres, supabase } from './databases.js';
import { filesystem } from './filesystem.js';
import { git } from './git.js';
import { github, githubReference } from './github.js';
import { gitlab } from './gitlab.js';
import { gmail, googleCalendar, googleDrive } from './google.js';
import { linear } from './linear.js';
import { memory } from './memory.js';
import { notion } from './notion.js';
import { playwright } from './playwright.js';
import { everything, sequentialThinking, time } from './reference.js';
import { sentry } from './sentry.js';
import { slack } from './slack.js';
import { stripe } from './stripe.js';
import { braveSearch, context7, fetchServer, tavily } from './web.js';

export const CATALOG: readonly CatalogEntry[] = [
  atlassian,
  braveSearch,
  context7,
  everything,
  fetchServer,
  filesystem,
  git,
  github,
  githubReference,
  gitlab,
  gmail,
  googleCalendar,
  googleDrive,
  linear,
  memory,
  notion,
  playwright,
  postgres,
  sentry,
  sequentialThinking,
  slack,
  stripe,
  supabase,
  tavily,
  time,
];
