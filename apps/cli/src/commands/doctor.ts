import type { Command } from 'commander';
import { configOption, dataDirOption, examples } from '../options.ts';

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('check the config, the services and every feed, and say what to fix')
    .addOption(configOption())
    .addOption(dataDirOption())
    .addHelpText('after', examples('linepulse doctor', 'linepulse doctor --config harbour.yaml'))
    .action(async (options) => (await import('../doctor/run.ts')).runDoctor(options));
}
