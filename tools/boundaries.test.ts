import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it, onTestFinished } from 'vitest';

const TAGS = {
  'libs/model': ['pure'],
  'libs/diff': ['pure'],
  'libs/formats': ['pure'],
  'libs/engine': ['shell', 'engine'],
  'libs/store': ['shell', 'plumbing'],
  'libs/statistics': ['shell', 'statistics'],
  'libs/upgrades': ['upgrades'],
  'apps/differ': ['worker'],
  'apps/fetcher': ['worker'],
  'apps/cli': ['cli'],
  tools: ['tools'],
};

function check(files: Record<string, string>, tagsByRoot: Record<string, string[]> = TAGS) {
  const workspace = mkdtempSync(join(tmpdir(), 'linepulse-boundaries-'));
  onTestFinished(() => rmSync(workspace, { recursive: true }));
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(workspace, path)), { recursive: true });
    writeFileSync(join(workspace, path), text);
  };
  mkdirSync(join(workspace, 'node_modules/@linepulse'), { recursive: true });
  for (const [root, tags] of Object.entries(tagsByRoot)) {
    const name = `@linepulse/${basename(root)}`;
    const exports = { '.': './src/index.ts', './*': './src/*/index.ts' };
    write(`${root}/package.json`, JSON.stringify({ name, exports, nx: { tags } }));
    write(`${root}/src/index.ts`, '');
    symlinkSync(join(workspace, root), join(workspace, 'node_modules', name));
  }
  for (const folder of ['statistics/src/new', 'formats/src/new']) write(`libs/${folder}/index.ts`, '');
  for (const [path, text] of Object.entries(files)) write(path, text);
  const script = fileURLToPath(new URL('boundaries.js', import.meta.url));
  const { status, stderr } = spawnSync(process.execPath, [script, workspace], { encoding: 'utf8' });
  return { status, faults: stderr.split('\n').filter(Boolean) };
}

it('allows what the tags allow, and anything in a test', () => {
  const files = {
    'apps/cli/src/index.ts': "import '@linepulse/differ'; import '@linepulse/upgrades';",
    'libs/statistics/src/index.ts': "import './new/index.ts';",
    'libs/statistics/src/new/index.ts': "import '@linepulse/store'; import './core/sum.ts'; import '../types.ts';",
    'libs/statistics/src/types.ts': '',
    'libs/statistics/src/new/core/sum.ts': "import '@linepulse/model';",
    'libs/model/src/a.test.ts': "import '@linepulse/tools'; import 'pg'; Date.now();",
    'tools/src/index.ts': "import '@linepulse/model';",
  };
  expect(check(files)).toEqual({ status: 0, faults: [] });
});

it('names each forbidden import, with the reason', () => {
  const cases = [
    ['libs/engine/src/a.ts', "import type { Trip } from '@linepulse/model';", 'knows no transit'],
    ['libs/model/src/a.ts', "export * from '@linepulse/store';", 'only pure code'],
    ['libs/model/src/b.ts', "import 'node:timers/promises';", 'no Redis'],
    ['libs/model/src/c.ts', 'export const now = Date.now();', 'as arguments'],
    ['libs/model/src/d.ts', "import '../../diff/src/index.ts';", 'by its name'],
    ['libs/model/src/e.ts', "import '@linepulse/missing';", 'no project exports it'],
    ['libs/statistics/src/other/a.ts', "import '../new/index.ts';", 'a statistic knows no other'],
    ['libs/statistics/src/new/core/a.ts', "import '../index.ts';", 'only pure code'],
    ['libs/formats/src/other/a.ts', "import '@linepulse/formats/new';", 'a format knows no other'],
    ['libs/store/src/a.ts', "import '@linepulse/statistics/new';", 'know no statistic'],
    ['libs/store/src/b.ts', "import '@linepulse/upgrades';", 'only libraries'],
    ['apps/differ/src/a.ts', "await import('@linepulse/fetcher');", 'never import one another'],
    ['apps/cli/src/a.ts', "import '@linepulse/tools';", 'only tests and tools'],
  ] as const;
  const { status, faults } = check(Object.fromEntries(cases), { ...TAGS, 'libs/untagged': [] });
  expect(status).toBe(1);
  for (const [path, , reason] of cases) expect(faults.find((fault) => fault.startsWith(path))).toContain(reason);
  expect(faults[0]).toContain('libs/untagged/package.json needs one of');
  expect(faults).toHaveLength(cases.length + 1);
});

it('finds a circle of type imports, and one between packages that no file closes', () => {
  const files = {
    'libs/store/src/a.ts': "import type { B } from './b.ts';",
    'libs/store/src/b.ts': "export type B = import('./a.ts').A;",
    'libs/diff/src/a.ts': "import '@linepulse/model';",
    'libs/model/src/a.ts': "import '@linepulse/diff';",
  };
  expect(check(files)).toEqual({
    status: 1,
    faults: [
      'Imports go round in a circle: libs/diff → libs/model → libs/diff',
      'Imports go round in a circle: libs/store/src/a.ts → libs/store/src/b.ts → libs/store/src/a.ts',
    ],
  });
});
