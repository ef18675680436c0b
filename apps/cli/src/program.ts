import { Command } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { addDeadLettersCommand } from './commands/dead-letters.ts';
import { addDoctorCommand } from './commands/doctor.ts';
import { addExportCommand } from './commands/export.ts';
import { addImportCommand } from './commands/import.ts';
import { addInitCommand } from './commands/init.ts';
import { addInspectCommand } from './commands/inspect.ts';
import { addPresetCommand } from './commands/preset.ts';
import { addReplayCommand } from './commands/replay.ts';
import { addReportCommand } from './commands/report.ts';
import { addSimulateCommand } from './commands/simulate.ts';
import { addSqlCommand } from './commands/sql.ts';
import { addUpCommand } from './commands/up.ts';
import { addWorkerCommand } from './commands/worker.ts';

// A command's file declares its options and imports its work only when it runs, so that `--help` is instant.
const COMMANDS = [
  addUpCommand,
  addInspectCommand,
  addImportCommand,
  addReplayCommand,
  addReportCommand,
  addExportCommand,
  addSqlCommand,
  addDeadLettersCommand,
  addWorkerCommand,
  addInitCommand,
  addDoctorCommand,
  addPresetCommand,
  addSimulateCommand,
];

export function createProgram(): Command {
  const program = new Command('linepulse')
    .description(manifest.description)
    .version(manifest.version)
    .showHelpAfterError('Add --help for usage and examples.')
    .exitOverride();
  for (const addCommand of COMMANDS) addCommand(program);
  return program;
}
