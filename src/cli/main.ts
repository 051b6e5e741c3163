#!/usr/bin/env node
// A hook runs before every tool call of a coding agent, so it skips the argument parser and all that it loads.
if (process.argv[2] === 'hook') await import(new URL('./hook.js', import.meta.url).href);
else await import('./commands.js');
