import { InputError } from '@linepulse/base';
import { configFor, loadConfig, redactorFor } from '@linepulse/config';
import { createLogger } from '@linepulse/telemetry';
import { configFileOf, DEFAULT_CONFIG_FILE } from '../options.ts';
import { print, printable } from '../output.ts';
import { counted } from '../words.ts';
import { checkNetwork } from './network.ts';
import { checkRunning } from './running.ts';
import { checkServices } from './services.ts';
import { type Check, faultOf, note, ok } from './verdict.ts';

interface DoctorOptions {
  config?: string;
  dataDir: string;
}

const MARKS = { ok: 'ok    ', note: 'note  ', fault: 'FIX   ' };

export async function runDoctor(options: DoctorOptions): Promise<void> {
  let config = configFor([], process.env);
  let faults = 0;
  const check: Check = async (subject, run) => {
    const verdicts = await Promise.resolve()
      .then(run)
      .catch((error) => [faultOf(error)]);
    const redact = redactorFor(config);
    for (const { level, text } of verdicts) {
      if (level === 'fault') faults++;
      await print(`${MARKS[level]}${printable(redact(`${subject}: ${text}`)).replaceAll('\n', '\n        ')}\n`);
    }
  };

  await check('Config', () => {
    const file = configFileOf(options);
    if (file === null)
      return [note(`There is no ${DEFAULT_CONFIG_FILE} here.\nWrite one with \`linepulse init URL\`.`)];
    config = loadConfig(file, process.env);
    return [ok(`${file} lists ${counted(config.networks.flatMap(({ feeds }) => feeds).length, 'feed')}.`)];
  });
  await checkServices(check, config, options.dataDir);
  const log = createLogger({ redact: redactorFor(config), level: 'warn' });
  for (const network of config.networks) await checkNetwork(check, network, log);
  await checkRunning(check, config, options.dataDir);

  if (faults > 0) throw new InputError('unhealthy', `${counted(faults, 'thing needs', 'things need')} fixing.`);
  await print('\nNothing needs fixing.\n');
}
