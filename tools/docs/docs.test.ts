import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { pagesIn, ROOT, readPage } from './pages.ts';
import { GENERATED, upToDate } from './reference.ts';

const PAGES = ['README.md', 'CHANGELOG.md', ...pagesIn('docs')];

const proseOf = (page: string) => readPage(page).replace(/^ *```.*?^ *```/gms, '');

/** As GitHub makes them. */
const anchorsOf = (page: string) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading = '']) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

const linksOf = (page: string) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, file, anchor]) => ({
    page,
    target: file ? join(dirname(page), file) : page,
    anchor,
  }));

it.each(Object.keys(GENERATED))('%s agrees with the code (`npm run docs` mends it)', async (page) => {
  expect(readPage(page)).toBe(await upToDate(page));
});

it('has no link to a file or a heading that is not there', () => {
  const links = PAGES.flatMap(linksOf);
  const broken = links.filter(
    ({ target, anchor }) => !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(links).not.toEqual([]);
  expect(broken).toEqual([]);
});

it('lists every page in the index', () => {
  const listed = ['docs/README.md', ...linksOf('docs/README.md').map(({ target }) => target)];
  expect(pagesIn('docs').filter((page) => !listed.includes(page))).toEqual([]);
});

it('names no source file that is not there', () => {
  const named = PAGES.flatMap((page) => proseOf(page).match(/(?<=`)(apps|libs|tools|deploy)\/[\w./-]+(?=`)/g) ?? []);
  expect(named).not.toEqual([]);
  expect(named.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});

it('has every page that the source names', () => {
  const places = ['apps', 'libs', 'tools', 'deploy', 'presets', 'docker-compose.yml', 'Dockerfile'];
  // tools/release also reads the manual of the release, and a released migration is never edited.
  const leftOut = ['node_modules', 'release', 'migrations'].map((folder) => `--exclude-dir=${folder}`);
  const found = execFileSync('grep', ['-rIohE', ...leftOut, 'docs/[a-zA-Z/-]+\\.md', ...places], { cwd: ROOT });
  const named = found.toString().trim().split('\n');
  expect(named.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});
