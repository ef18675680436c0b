import { readFileSync, statSync } from 'node:fs';
import { InputError, messageOf } from '@linepulse/base';
import type { NetworkConfig } from '@linepulse/config';
import { type Areas, HEXAGONS, MAX_AREAS_BYTES, parseAreas } from '@linepulse/geo';

const loaded = new WeakMap<NetworkConfig, Areas>();

/** A network's areas. Like the config that names it, the file is read once by each process. */
export function areasOf(network: NetworkConfig | undefined): Areas {
  if (!network?.areas) return HEXAGONS;
  const areas = loaded.get(network) ?? readAreas(network.areas);
  loaded.set(network, areas);
  return areas;
}

function readAreas(path: string): Areas {
  try {
    if (statSync(path).size > MAX_AREAS_BYTES) {
      const problem = `is larger than ${MAX_AREAS_BYTES / 2 ** 20} MB.`;
      throw new InputError('bad-areas', problem, 'Simplify its outlines, with mapshaper or QGIS.');
    }
    return parseAreas(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    if (error instanceof InputError) throw new InputError(error.code, `${path} ${error.message}`, error.advice);
    throw new InputError('bad-areas', `The areas file ${path} cannot be read: ${messageOf(error)}`, 'Check the path.');
  }
}
