import { createHash } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { NetworkConfig } from '@linepulse/config';
import {
  areasLayer,
  encodeTile,
  type Layer,
  type Pause,
  routesLayer,
  stopsLayer,
  type TileAddress,
} from '@linepulse/geo';
import type { Runtime } from '@linepulse/pipeline';
import { areasOf, LONGEST_AREA_SPAN_SECONDS } from '@linepulse/statistics/positions';
import { LRUCache } from 'lru-cache';
import type { AreaTotals } from './area-totals.ts';

export const LAYERS = ['routes', 'stops', 'areas'] as const;
type LayerName = (typeof LAYERS)[number];

const MAX_CACHED_BYTES = 64 * 2 ** 20;
const MAX_LAYERS = 12;
const LONGEST_TURN_MS = 15;
/** A map asks for its tiles in a burst, and one look at the data serves them all. */
const HEXAGONS_STAND_MS = 1_000;

export interface Tile {
  bytes: Uint8Array;
  etag: string;
}

interface Source {
  /** Differs when the content does. */
  version: string;
  build(pause: Pause): Promise<Layer>;
}

const digestOf = (content: string | Uint8Array) => createHash('sha1').update(content).digest('base64url');

/** Makes tiles when they are first asked for, in short turns between the API's other work. */
export class Tiles {
  readonly #tiles = new LRUCache<string, Tile>({
    maxSize: MAX_CACHED_BYTES,
    sizeCalculation: ({ bytes }) => bytes.length + 300,
  });
  readonly #layers = new LRUCache<string, { version: string; layer: Promise<Layer> }>({ max: MAX_LAYERS });
  readonly #areaSources = new LRUCache<NetworkConfig, Source>({ max: MAX_LAYERS });
  #turnStartMs = 0;

  constructor(
    private readonly runtime: Runtime,
    private readonly totals: AreaTotals,
  ) {}

  async get(network: NetworkConfig, name: LayerName, address: TileAddress): Promise<Tile> {
    const { version, build } = await this.#sourceOf(network, name);
    const layerKey = `${network.id} ${name}`;
    const tileKey = `${layerKey} ${version} ${address.z}/${address.x}/${address.y}`;
    const cached = this.#tiles.get(tileKey);
    if (cached) return cached;

    const known = this.#layers.get(layerKey);
    const layer = known?.version === version ? known.layer : build(this.#pause);
    this.#layers.set(layerKey, { version, layer });
    layer.catch(() => this.#layers.delete(layerKey));
    // A copy, as the encoder's buffer is larger than its content.
    const bytes = new Uint8Array(encodeTile(name, await (await layer)(address)));
    const tile = { bytes, etag: `"${digestOf(bytes)}"` };
    this.#tiles.set(tileKey, tile);
    return tile;
  }

  async #sourceOf(network: NetworkConfig, name: LayerName): Promise<Source> {
    if (name === 'areas') return this.#areaSources.get(network) ?? this.#areaSourceOf(network);
    const [timetable] = await this.runtime.timetables.inUse(network.id);
    if (!timetable) return { version: 'none', build: async () => async () => [] };
    return {
      version: timetable.id,
      build: (pause) => (name === 'routes' ? routesLayer : stopsLayer)(timetable, pause),
    };
  }

  async #areaSourceOf(network: NetworkConfig): Promise<Source> {
    const areas = areasOf(network);
    const { listed, version } = areas;
    if (listed) return { version, build: (pause) => areasLayer(areas, listed, pause) };
    const ids = [...(await this.totals.over(network, LONGEST_AREA_SPAN_SECONDS)).sums.keys()].sort();
    const shown = ids.map((id) => ({ id, name: null }));
    const source: Source = { version: digestOf(ids.join()), build: (pause) => areasLayer(areas, shown, pause) };
    if (ids.length > 0) this.#areaSources.set(network, source, { ttl: HEXAGONS_STAND_MS });
    return source;
  }

  readonly #pause: Pause = async () => {
    if (performance.now() - this.#turnStartMs < LONGEST_TURN_MS) return;
    await nextTurn();
    this.#turnStartMs = performance.now();
  };
}
