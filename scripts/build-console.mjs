// Bundles the console's page, which the compiler leaves out because it runs in a browser.
import { build } from 'esbuild';

await build({
  entryPoints: ['index.html', 'main.ts', 'style.css', 'icon.svg'].map((file) => `src/console/page/${file}`),
  outdir: 'dist/console/page',
  loader: { '.html': 'copy', '.svg': 'copy' },
  bundle: true,
  format: 'esm',
  charset: 'utf8',
  target: 'es2022',
});
