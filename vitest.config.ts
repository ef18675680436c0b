import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { NODE_FLAGS } from './tools/node-flags.ts';
import { SlowFirst } from './tools/testing/slow-first.ts';

export default defineConfig({
  test: {
    include: ['{apps,libs,tools}/**/*.test.ts'],
    globalSetup: ['tools/testing/global-setup.ts'],
    runner: 'tools/testing/runner.ts',
    sequence: { sequencer: SlowFirst },
    reporters: ['default', './tools/testing/tally.ts'],
    // One more than the cores, as some tests mostly wait. Many start servers, hence the ceiling.
    maxWorkers: Math.min(availableParallelism() + 1, 6),
    execArgv: NODE_FLAGS,
    // Loading the libraries afresh for every file would take a third of the run. So a test undoes what it does to globals.
    isolate: false,
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
