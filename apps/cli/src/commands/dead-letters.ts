import type { Command } from 'commander';
import { dataDirOption, examples } from '../options.ts';

export function addDeadLettersCommand(program: Command): void {
  program
    .command('dead-letters')
    .description('list the broken entities that a running Linepulse has left out, newest first')
    .option('--network <id>', 'only those of this network')
    .option('--feed <id>', 'only those of this feed')
    .option('--json', 'print each as one line of JSON')
    .addOption(dataDirOption())
    .addHelpText(
      'after',
      examples('linepulse dead-letters', 'REDIS_URL=redis://cache linepulse dead-letters --feed trips --json'),
    )
    .action(async (options) => (await import('../dead-letters/run.ts')).runDeadLetters(options));
}
