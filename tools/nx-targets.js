// An Nx plugin that gives every workspace package its targets, so that a new one needs no configuration.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

const SOURCES = ['default', '^default', 'workspace'];

function targetsOf(root, workspaceRoot) {
  const has = (file) => existsSync(join(workspaceRoot, root, file));
  const targets = {
    lint: { command: `biome check --error-on-warnings ${root}`, inputs: ['default', 'workspace'], cache: true },
    test: { command: `vitest run --passWithNoTests ${root}/`, inputs: ['everything'], cache: true, parallelism: false },
    // All that runs on Node is one TypeScript program, which is quicker to check once than in parts.
    typecheck: has('tsconfig.json')
      ? { command: `tsc --project ${root}`, inputs: SOURCES, cache: true }
      : { executor: 'nx:noop', dependsOn: ['linepulse:typecheck'] },
  };
  const build = { outputs: [`{workspaceRoot}/dist/${root}`], cache: true };
  if (root === 'apps/cli') targets.build = { ...build, command: 'tsx tools/build.ts', inputs: ['server', 'workspace'] };
  if (has('index.html')) {
    const command = `vite build ${root} --outDir ../../dist/${root} --emptyOutDir`;
    targets.build = { ...build, command, inputs: SOURCES };
  }
  return targets;
}

export const createNodes = [
  '{apps/*,libs/*,tools}/package.json',
  (manifests, _options, { workspaceRoot }) =>
    manifests.map((manifest) => {
      const root = dirname(manifest);
      return [manifest, { projects: { [root]: { targets: targetsOf(root, workspaceRoot) } } }];
    }),
];
