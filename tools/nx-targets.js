// An Nx plugin that gives every project its targets and dependencies, so that a new one needs no configuration.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readProjects, readSources } from './projects.js';

const SOURCES = ['default', '^default', 'workspace'];

function packageTargets(root, workspaceRoot) {
  const has = (file) => existsSync(join(workspaceRoot, root, file));
  const targets = {
    lint: { command: `biome check --error-on-warnings ${root}`, inputs: ['default', 'workspace'], cache: true },
    // All that runs on Node is one TypeScript program, which is quicker to check once than in parts.
    typecheck: has('tsconfig.json')
      ? { command: `tsc --project ${root}`, inputs: SOURCES, cache: true }
      : { executor: 'nx:noop', dependsOn: ['linepulse:typecheck'] },
  };
  const build = { outputs: [`{workspaceRoot}/dist/${root}`], cache: true };
  if (root === 'apps/cli') targets.build = { ...build, command: 'tsx tools/build.ts', inputs: ['server', 'workspace'] };
  if (root === 'apps/api') {
    const outputs = ['{workspaceRoot}/dist/client'];
    targets.build = { ...build, outputs, command: 'tsx tools/client.ts', inputs: ['server', 'workspace'] };
  }
  if (has('index.html')) {
    // The web app is checked against the client's types, which are made from the API as it is now.
    Object.assign(targets.typecheck, { dependsOn: ['@linepulse/api:build'], inputs: [...SOURCES, 'server'] });
    const command = `vite build ${root} --outDir ../../dist/${root} --emptyOutDir`;
    targets.build = { ...build, command, inputs: SOURCES };
  }
  return targets;
}

function nodeOf({ name, root, packageRoot, tags }, projects, workspaceRoot) {
  const inner = projects.filter((other) => other.root.startsWith(`${root}/`));
  const test = {
    command: [`vitest run --passWithNoTests ${root}/`, ...inner.map((other) => `--exclude '${other.root}/**'`)].join(
      ' ',
    ),
    // The tools check the manual and the deployment files against the code.
    inputs: root === 'tools' ? ['everything', 'testing'] : [...SOURCES, 'testing'],
    cache: true,
    parallelism: false,
  };
  return { name, tags, targets: { test, ...(root === packageRoot && packageTargets(root, workspaceRoot)) } };
}

export const createNodes = [
  '{apps/*,libs/*,tools}/package.json',
  (manifests, _options, { workspaceRoot }) => {
    const projects = readProjects(workspaceRoot);
    return manifests.map((manifest) => {
      const own = projects.filter(({ packageRoot }) => manifest === `${packageRoot}/package.json`);
      const nodes = own.map((project) => [project.root, nodeOf(project, projects, workspaceRoot)]);
      return [manifest, { projects: Object.fromEntries(nodes) }];
    });
  },
];

/**
 * Between them, the test helpers import nearly everything, so by Nx's own analysis every change would affect every
 * project. Here a project depends only on what the helpers that it uses import.
 */
export function createDependencies(_options, { workspaceRoot }) {
  const sources = readSources(workspaceRoot);
  const edges = new Map();
  const add = (source, target) => edges.set(`${source} ${target}`, { source, target, type: 'implicit' });
  for (const source of sources.values()) {
    const reached = new Set([source]);
    for (const file of reached) {
      const isHelper = file.project.root === 'tools';
      if ((isHelper || file.isTest) && file.text.includes('dist/apps/cli')) add(source.project.name, '@linepulse/cli');
      for (const target of file.imports.flatMap(({ path }) => sources.get(path) ?? [])) {
        if (target.project.root === 'tools') reached.add(target);
        else add(source.project.name, target.project.name);
      }
    }
  }
  return [...edges.values()].filter(({ source, target }) => source !== target);
}
