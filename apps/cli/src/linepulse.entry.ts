#!/usr/bin/env node
import Module from 'node:module';
import './check-node.js';

// From Node 22 on, later starts reuse what this one compiles.
(Module as { enableCompileCache?(): unknown }).enableCompileCache?.();

// Static imports would be loaded, and could fail, before the check has run.
const { ExplainedError } = await import('@linepulse/base');
const { CommanderError } = await import('commander');
const { printable } = await import('./output.ts');
const { createProgram } = await import('./program.ts');

const EXIT = { success: 0, failure: 1, usage: 2 };

function report(error: unknown): number {
  // Commander has printed its own message, or the help.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.success : EXIT.usage;
  if (!(error instanceof ExplainedError)) {
    console.error(error instanceof Error ? error.stack : error);
    return EXIT.failure;
  }
  console.error(printable([`error: ${error.message}`, error.advice ?? []].flat().join('\n')));
  return error.code === 'usage' ? EXIT.usage : EXIT.failure;
}

// A reader such as `head` may leave early, and that is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? EXIT.success : report(error)),
);

try {
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = report(error);
}
// Once the output is out, nothing that a library left open may keep the process alive.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
