import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { SlowFirst } from './tools/testing/slow-first.ts';

export default defineConfig({
  test: {
    include: ['{apps,libs,tools}/**/*.test.ts'],
    globalSetup: ['tools/testing/global-setup.ts'],
    runner: 'tools/testing/runner.ts',
    sequence: { sequencer: SlowFirst },
    reporters: ['default', './tools/testing/tally.ts'],
    // Vitest would leave a core idle, which on two is half the machine. Many tests start servers, hence the ceiling.
    maxWorkers: Math.min(Math.max(availableParallelism(), 2), 6),
    // Loading the libraries afresh for every file would take a third of the run. So a test undoes what it does to globals.
    isolate: false,
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
