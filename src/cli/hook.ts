// Starts hook-main, which the build makes into one file. Compiling that file would take a third of a hook's time, so
// V8's compiled form is kept in the state folder. V8 rejects a form that another version made.
import { existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';
import { stateFolder } from '../config/places.js';

try {
  // libsql has Node write a whole diagnostic report only to learn whether this is glibc, which the memory map tells.
  if (process.report && existsSync('/proc/self/maps') && readFileSync('/proc/self/maps').includes('/libc.so.6'))
    process.report.getReport = () => ({ header: { glibcVersionRuntime: '2' } });

  const filename = fileURLToPath(new URL('./hook-main.cjs', import.meta.url));
  const { ino, ctimeMs } = statSync(filename);
  const stamp = Buffer.from(`${ino} ${ctimeMs}\n`);
  const cache = join(stateFolder(), 'cache', `hook-${process.version}`);
  const saved = existsSync(cache) ? readFileSync(cache) : undefined;
  const cachedData = saved?.subarray(0, stamp.length).equals(stamp) ? saved.subarray(stamp.length) : undefined;
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  const onDecided = (): void => {
    if (cachedData && !script.cachedDataRejected) return;
    const partial = `${cache}.${process.pid}`;
    mkdirSync(dirname(cache), { recursive: true, mode: 0o700 });
    writeFileSync(partial, Buffer.concat([stamp, script.createCachedData()]), { mode: 0o600, flush: true });
    renameSync(partial, cache);
  };
  script
    .runInThisContext()(createRequire(filename), import.meta.url, (path: string) => import(path))
    .main(onDecided);
} catch (error) {
  // Most hosts take any exit code but 2 as a pass.
  writeSync(2, `Sekisho blocked this because its hook could not start: ${error}\n`);
  process.exit(2);
}
