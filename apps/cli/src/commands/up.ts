import { type Command, Option } from 'commander';
import {
  collect,
  configOption,
  dataDirOption,
  examples,
  gtfsOption,
  numberBetween,
  portOption,
  sameCityOption,
} from '../options.ts';

export function addUpCommand(program: Command): void {
  program
    .command('up')
    .description('run everything on this machine; with no source, for a simulated city')
    .addOption(configOption())
    .addOption(new Option('--feed <url...>', 'a GTFS-Realtime or MQTT address').conflicts(['preset', 'replay']))
    .option('--header <header>', "'Name: value', sent with every --feed", collect)
    .addOption(gtfsOption())
    .option('--areas <file>', 'GeoJSON polygons for area speeds (default: hexagons)')
    .addOption(new Option('--preset <name>', 'a ready config; `linepulse preset` lists them').conflicts('replay'))
    .option('--replay <path...>', 'play recordings into the live views, one path for each feed')
    .option(
      '--speed <times>',
      'how many times faster than life to play (default: 1)',
      numberBetween(0.01, 10 ** 9, 'number'),
    )
    .addOption(
      new Option('--offline', 'serve the stored history, and read no feed').conflicts(['feed', 'preset', 'replay']),
    )
    .addOption(sameCityOption())
    .addOption(portOption())
    .addOption(dataDirOption())
    .addHelpText(
      'after',
      examples(
        'linepulse up',
        'linepulse up --feed https://example.org/trips.pb --gtfs https://example.org/gtfs.zip',
        'linepulse up --preset helsinki',
        'linepulse up --offline',
        'linepulse up --replay monday/trip-updates monday/positions --speed 10',
      ),
    )
    .action(async (options) =>
      options.offline
        ? (await import('../up/offline.ts')).runOffline(options)
        : (await import('../up/run.ts')).runUp(options),
    );
}
