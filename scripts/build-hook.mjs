// A hook starts afresh for every tool call, and loading one CommonJS file is far quicker than a hundred modules.
import { writeFileSync } from 'node:fs';
import { build } from 'esbuild';

await build({
  entryPoints: ['src/cli/hook.ts'],
  outfile: 'dist/cli/hook.cjs',
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  minifyWhitespace: true,
  minifySyntax: true,
  define: { 'import.meta.url': 'bundleUrl' },
  banner: { js: `'use strict'; const bundleUrl = require('node:url').pathToFileURL(__filename).href;` },
  plugins: [
    {
      // These are seldom needed, and are loaded from dist/ when they are.
      name: 'seldom',
      setup({ onResolve }) {
        onResolve({ filter: /\/config\/load\.js$/ }, () => ({ path: '../config/load.js', external: true }));
        onResolve({ filter: /^\.\/(?:postgres|memory)\.js$/ }, ({ path }) => ({
          path: `../store/${path}`,
          external: true,
        }));
      },
    },
  ],
});
writeFileSync(
  'dist/cli/hook.js',
  `process.getBuiltinModule('node:module').createRequire(import.meta.url)('./hook.cjs');\n`,
);
