import type { Command } from 'commander';
import { collect, configOption, dataDirOption, examples, numberBetween } from '../options.ts';

export function addImportCommand(program: Command): void {
  program
    .command('import')
    .description('put archived snapshots into the stored history')
    .argument('<path...>', 'folders, tar or zip files, or single snapshots and HFP files')
    .option('--gtfs <zip>', 'a timetable; may be repeated, in any order', collect)
    .option('--network <id>', "whose history it is (default: the config's only network, or default)")
    .option('--threads <number>', 'how many cores to use (default: all)', numberBetween(1, 256))
    .option('--same-city', 'add to a stored history, though its timetable names other agencies')
    .addOption(configOption())
    .addOption(dataDirOption())
    .addHelpText(
      'after',
      examples(
        'linepulse import archive/ --gtfs gtfs.zip',
        'linepulse import january.tar.gz february.zip --gtfs winter.zip --gtfs spring.zip',
      ),
    )
    .action(async (paths, options) => (await import('../import/run.ts')).runImport(paths, options));
}
