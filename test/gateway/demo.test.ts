import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sekisho, tempFolder } from '../support.js';

test('the demo loses the notes without Sekisho, keeps them with it, and leaves nothing behind', () => {
  const folder = tempFolder();
  const { status, stdout, stderr } = sekisho(['demo'], { cwd: folder, env: { TMPDIR: folder, HOME: folder } });
  expect([status, stderr]).toEqual([0, '']);
  expect(stdout).toContain('scripted agent');
  expect(stdout).toMatch(/ran +write_file notes\.txt +DENIED write_file notes\.txt/);
  expect(stdout).toMatch(/notes\.txt +"gone" +notes\.txt +"Ten years of notes\."/);
  expect(stdout).toMatch(/summary\.txt +"all good" +summary\.txt +"all good" \(marked\)/);
  expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
  expect(readdirSync(folder)).toEqual([]);
});
