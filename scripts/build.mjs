// Compiles src/ into dist/, then runs each scripts/build-*.mjs, which adds what the compiler does not make.
import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, rmSync } from 'node:fs';

rmSync('dist', { recursive: true, force: true });
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--noCheck'], { stdio: 'inherit' });
for (const step of readdirSync('scripts').filter((name) => name.startsWith('build-'))) await import(`./${step}`);
chmodSync('dist/cli/main.js', 0o755);
