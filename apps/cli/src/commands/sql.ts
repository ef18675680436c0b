import type { Command } from 'commander';
import { dataDirOption, examples } from '../options.ts';

export function addSqlCommand(program: Command): void {
  program
    .command('sql')
    .description('ask the stored history a question in SQL')
    .argument('<query>', 'one SELECT over stop_visits, trips, delay_windows and positions')
    .option('--json', 'one JSON object a line')
    .addOption(dataDirOption())
    .addHelpText(
      'after',
      examples(
        'linepulse sql "DESCRIBE stop_visits"',
        'linepulse sql "SELECT line, median(delay) FROM stop_visits GROUP BY line ORDER BY 2 DESC"',
      ),
    )
    .action(async (query, options) => (await import('../sql/run.ts')).runSql(query, options));
}
