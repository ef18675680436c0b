import type { Command } from 'commander';
import { examples, portNumber } from '../options.ts';

export function addSimulateCommand(program: Command): void {
  program
    .command('simulate')
    .description("publish the simulated city's feeds and timetable, as an agency would")
    .option('--port <number>', 'the port to listen on (default: a free one)', portNumber)
    .option('--host <address>', 'the address to listen on (default: loopback)')
    .addHelpText('after', examples('linepulse simulate --port 8090'))
    .action(async (options) => (await import('../simulation/run.ts')).runSimulate(options));
}
