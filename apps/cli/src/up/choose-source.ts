import { resolve } from 'node:path';
import { configFor, loadConfig, loadPreset, networkFromOptions } from '@linepulse/config';
import type { Lifetime } from '../lifetime.ts';
import { configFileOf, DEFAULT_DATA_DIR, usageError } from '../options.ts';
import { folderOfFeeds } from '../sources/folder.ts';
import type { Source, UpOptions } from './source.ts';

export async function chooseSource(options: UpOptions, lifetime: Lifetime): Promise<Source> {
  refuseStrayOptions(options);
  const { feed, header = [], gtfs, areas, preset, replay } = options;
  if (replay) return (await import('./replayed.ts')).replayedSource(replay, options, lifetime);
  // Presets and --feed all name their network `default`, so two cities must not meet in the default directory.
  const hasFolders = options.dataDir === DEFAULT_DATA_DIR;
  if (preset !== undefined) {
    return { config: loadPreset(preset, process.env), folder: hasFolders ? `preset-${preset.toLowerCase()}` : '.' };
  }
  if (feed) {
    const network = networkFromOptions({ feeds: feed, headers: header, gtfs });
    const config = configFor([{ ...network, areas: areas ? resolve(areas) : null }], process.env);
    return { config, folder: hasFolders ? folderOfFeeds(options.dataDir, network, feed, options.sameCity) : '.' };
  }
  const file = configFileOf(options);
  if (file !== null) return { config: loadConfig(file, process.env), folder: '.' };
  return (await import('./simulated.ts')).simulatedSource(lifetime);
}

// An option that would be ignored is more likely a mistake than a wish.
export function refuseStrayOptions({ config, feed, header, gtfs, areas, preset, replay, speed }: UpOptions): void {
  if (config !== undefined && config !== process.env.LINEPULSE_CONFIG && (feed || preset || replay)) {
    throw usageError('--config cannot be used with --feed, --preset or --replay.', 'Give one source.');
  }
  if (header && !feed) throw usageError('--header goes with --feed.', 'In a config file, headers go under the feed.');
  if ((gtfs || areas) && !feed && !replay) {
    throw usageError('--gtfs and --areas go with --feed or --replay.', 'In a config file, they go under the network.');
  }
  if (speed !== undefined && !replay) throw usageError('--speed goes with --replay.');
}
