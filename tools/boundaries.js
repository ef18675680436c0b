// Checks every import against the projects' tags, and that no imports go round in a circle.
// Usage: node tools/boundaries.js [workspace]
import { realpathSync } from 'node:fs';
import { readProjects, readSources } from './projects.js';

/** What a project with a tag may import: `only` projects with one of these tags, and `never` those with one of these. */
const RULES = {
  base: { only: [], reason: 'base knows nothing' },
  telemetry: { only: ['base'], reason: 'telemetry knows no transit' },
  engine: { only: ['base', 'telemetry'], reason: 'the engine knows no transit' },
  pure: { only: ['pure'], reason: 'pure code imports only pure code' },
  shell: { only: ['pure', 'shell'], reason: 'a library imports only libraries' },
  plumbing: { never: ['statistics'], reason: 'the pipeline and the store know no statistic' },
  worker: { only: ['pure', 'shell'], reason: 'workers never import one another; only the CLI puts them together' },
  web: { only: ['pure', 'api'], reason: "the web app imports only pure code and the types of the API's answers" },
  cli: { only: ['pure', 'shell', 'worker', 'upgrades'], reason: 'only tests and tools use the test helpers' },
  upgrades: { only: ['pure', 'shell'], reason: 'a library imports only libraries' },
  tools: {},
};
/** A project has one of these. Only `cli` lists `upgrades`, so old formats stay out of everything else. */
const KINDS = ['pure', 'shell', 'upgrades', 'worker', 'web', 'cli', 'tools'];

const IMPURE_MODULE =
  /^(ioredis|bullmq|pg|mqtt|ws|undici|fastify|@fastify|@electric-sql|@duckdb|@aws-sdk|(node:)?(https?|http2|net|tls|timers))($|[/-])/;
const IMPURE_CALL = /\b(Date\.now|new Date|DateTime\.now|performance\.now|Math\.random)\(\)/;

const hasAny = (project, tags) => tags.some((tag) => project.tags.includes(tag));
/** Such as `statistic:windows`. */
const memberTagOf = (project) => project.tags.find((tag) => tag.includes(':'));

function whyForbidden(from, to) {
  if (from === to) return undefined;
  const [own, other] = [from, to].map(memberTagOf);
  if (own && other && own !== other && from.packageRoot === to.packageRoot) {
    return `a ${own.split(':')[0]} knows no other`;
  }
  const rules = from.tags.map((tag) => RULES[tag] ?? {});
  return rules.find(({ only, never = [] }) => (only && !hasAny(to, only)) || hasAny(to, never))?.reason;
}

function faultOfImport({ project, isTest }, { specifier, path }, target) {
  if (specifier.startsWith('@linepulse/') && !path) return 'no project exports it; if one is new, run `npm install`';
  if (isTest || hasAny(project, ['tools'])) return undefined;
  if (hasAny(project, ['pure']) && IMPURE_MODULE.test(specifier)) {
    return 'pure code imports no Redis, queue, HTTP, database or clock';
  }
  if (!target) return undefined;
  if (specifier.startsWith('.') && target.project.packageRoot !== project.packageRoot) {
    return 'another package is imported by its name';
  }
  return whyForbidden(project, target.project);
}

function* faultsOf(source, sources) {
  for (const imported of source.imports) {
    const fault = faultOfImport(source, imported, sources.get(imported.path));
    if (fault) yield `${source.path} imports ${imported.specifier}, but ${fault}.`;
  }
  const call = !source.isTest && hasAny(source.project, ['pure']) && IMPURE_CALL.exec(source.text);
  if (call) yield `${source.path} calls ${call[0]}, but pure code takes time and randomness as arguments.`;
}

/** One circle for each edge that closes one, as the names along it. */
function circlesIn(edges) {
  const next = new Map();
  for (const [from, to] of edges) next.set(from, (next.get(from) ?? new Set()).add(to));
  const [circles, done] = [[], new Set()];
  function visit(name, trail) {
    if (trail.includes(name)) circles.push([...trail.slice(trail.indexOf(name)), name]);
    else if (!done.has(name)) {
      for (const to of next.get(name) ?? []) visit(to, [...trail, name]);
      done.add(name);
    }
  }
  for (const name of next.keys()) visit(name, []);
  return circles;
}

const workspace = realpathSync(process.argv[2] ?? new URL('..', import.meta.url));
const sources = readSources(workspace);
const imports = [...sources.values()].flatMap((from) =>
  from.imports.flatMap(({ path }) => (sources.has(path) ? [[from, sources.get(path)]] : [])),
);
// A list of statistics imports them, and they import the types beside it, so here a package counts as one.
const packageImports = imports
  .filter(([from, to]) => !from.isTest && from.project.packageRoot !== to.project.packageRoot)
  .map((ends) => ends.map(({ project }) => project.packageRoot));

const faults = [
  ...readProjects(workspace)
    .filter(({ tags }) => KINDS.filter((kind) => tags.includes(kind)).length !== 1)
    .map(({ packageRoot }) => `${packageRoot}/package.json needs one of these in nx.tags: ${KINDS.join(', ')}.`),
  ...[...sources.values()].flatMap((source) => [...faultsOf(source, sources)]),
  ...[...circlesIn(packageImports), ...circlesIn(imports.map((ends) => ends.map(({ path }) => path)))].map(
    (circle) => `Imports go round in a circle: ${circle.join(' → ')}`,
  ),
];
for (const fault of new Set(faults)) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
