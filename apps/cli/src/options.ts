import { existsSync } from 'node:fs';
import { InputError } from '@linepulse/base';
import { readInstant } from '@linepulse/model';
import { InvalidArgumentError, Option } from 'commander';

/** Wrong use of the command line, which exits with 2. */
export const usageError = (message: string, advice: string | null = null) => new InputError('usage', message, advice);

/** For an option that may be given more than once. */
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const numberBetween =
  (least: number, most: number, kind: 'whole number' | 'number' = 'whole number') =>
  (text: string): number => {
    const value = text.trim() === '' ? Number.NaN : Number(text);
    if (value >= least && value <= most && (kind === 'number' || Number.isInteger(value))) return value;
    throw new InvalidArgumentError(`Give a ${kind} from ${least} to ${most}.`);
  };

export const DEFAULT_DATA_DIR = '.linepulse';
export const DEFAULT_CONFIG_FILE = 'linepulse.yaml';

export const configOption = () =>
  new Option('--config <file>', `the config file (default: ${DEFAULT_CONFIG_FILE}, if there is one)`).env(
    'LINEPULSE_CONFIG',
  );

/** The config file that was given, else the one in this folder, if there is one. */
export const configFileOf = ({ config }: { config?: string }): string | null =>
  config ?? (existsSync(DEFAULT_CONFIG_FILE) ? DEFAULT_CONFIG_FILE : null);

export const dataDirOption = () =>
  new Option('--data-dir <folder>', 'where the archive and the embedded services keep their data')
    .env('LINEPULSE_DATA_DIR')
    .default(DEFAULT_DATA_DIR);

export const portNumber = numberBetween(0, 65_535);

export const portOption = () =>
  new Option('--port <number>', 'the port of the web app and the API (default: 8080)').argParser(portNumber);

export const examples = (...commands: string[]): string =>
  `\nExamples:\n${commands.map((command) => `  ${command}`).join('\n')}`;

export const gtfsOption = () => new Option('--gtfs <zip>', 'the timetable: a GTFS zip or folder, as a path or URL');

/** Seconds since the epoch. The zone is required, since the user's and the network's may differ. */
export function instant(text: string): number {
  const time = /(Z|[+-]\d\d:?\d\d)$/i.test(text) ? readInstant(text, 'utc') : null;
  if (time === null) throw new InvalidArgumentError('Give a time with its zone, such as 2026-01-05T08:00+02:00.');
  return time;
}

export const sameCityOption = () =>
  new Option('--same-city', 'go on with a stored history, though the addresses of its feeds have changed');
