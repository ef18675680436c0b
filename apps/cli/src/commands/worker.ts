import { Argument, type Command } from 'commander';
import { configOption, dataDirOption, examples, portNumber, portOption, sameCityOption } from '../options.ts';
import { ROLE_NAMES } from '../roles.ts';

export function addWorkerCommand(program: Command): void {
  program
    .command('worker')
    .description('run one role against REDIS_URL and DATABASE_URL, for deployments')
    .addArgument(new Argument('<role>').choices(ROLE_NAMES))
    .addOption(configOption())
    .addOption(dataDirOption())
    .addOption(sameCityOption())
    .addOption(portOption())
    .option('--health-port <number>', 'answer /healthz and /readyz on this port', portNumber)
    .option('--host <address>', 'where those ports listen (default: loopback, or server.host for the API)')
    .addHelpText(
      'after',
      examples('REDIS_URL=redis://cache DATABASE_URL=postgres://db/linepulse linepulse worker differ'),
    )
    .action(async (role, options) => (await import('../worker/run.ts')).runWorker(role, options));
}
