// The projects of the workspace, their tags and their imports: what Nx and the boundary check both go by.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, relative } from 'node:path';

const require = createRequire(import.meta.url);

/** Each folder in these is a project of its own, so that a new one needs no configuration. */
const FAMILIES = { 'libs/statistics': 'statistic', 'libs/formats': 'format' };

const entriesIn = (folder) =>
  (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : []).filter(
    ({ name }) => name !== 'node_modules',
  );

const foldersIn = (folder) => entriesIn(folder).flatMap((entry) => (entry.isDirectory() ? entry.name : []));

function membersOf(workspace, family) {
  const kind = FAMILIES[family.root];
  return (kind ? foldersIn(join(workspace, family.root, 'src')) : []).flatMap((folder) => {
    const root = `${family.root}/src/${folder}`;
    const member = { ...family, name: `${kind}-${folder}`, root, tags: [...family.tags, `${kind}:${folder}`] };
    const coreTags = ['pure', ...member.tags.filter((tag) => tag !== 'shell' && tag !== 'pure')];
    const core = { ...member, name: `${member.name}-core`, root: `${root}/core`, tags: coreTags };
    return existsSync(join(workspace, core.root)) ? [member, core] : [member];
  });
}

/** Every package, and the statistics and formats inside theirs. */
export function readProjects(workspace) {
  const roots = ['apps', 'libs'].flatMap((top) => foldersIn(join(workspace, top)).map((name) => `${top}/${name}`));
  return [...roots, 'tools'].flatMap((root) => {
    const manifest = join(workspace, root, 'package.json');
    if (!existsSync(manifest)) return [];
    const { name, nx } = JSON.parse(readFileSync(manifest, 'utf8'));
    const project = { name, root, packageRoot: root, tags: nx?.tags ?? [] };
    return [project, ...membersOf(workspace, project)];
  });
}

const sourcesUnder = (workspace, folder) =>
  entriesIn(join(workspace, folder)).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) return sourcesUnder(workspace, path);
    return /\.(tsx?|js)$/.test(path) ? path : [];
  });

/** The file in the workspace that an import names, or null for a dependency and for what is not there. */
function resolve(workspace, from, specifier) {
  if (specifier.startsWith('.')) return join(dirname(from), specifier);
  if (!specifier.startsWith('@linepulse/')) return null;
  try {
    return relative(workspace, createRequire(join(workspace, 'package.json')).resolve(specifier));
  } catch {
    return null;
  }
}

/** Every source file by its path, with its project and its imports, those of types included. */
export function readSources(workspace) {
  const { preProcessFile } = require('typescript');
  const innermostFirst = readProjects(workspace).sort((a, b) => b.root.length - a.root.length);
  const sources = new Map();
  for (const path of ['apps', 'libs', 'tools'].flatMap((top) => sourcesUnder(workspace, top))) {
    const project = innermostFirst.find(({ root }) => path.startsWith(`${root}/`));
    const text = readFileSync(join(workspace, path), 'utf8');
    const specifiers = preProcessFile(text).importedFiles.map(({ fileName }) => fileName);
    const imports = specifiers.map((specifier) => ({ specifier, path: resolve(workspace, path, specifier) }));
    if (project) sources.set(path, { path, project, text, imports, isTest: /\.test\.tsx?$/.test(path) });
  }
  return sources;
}
