export const AGENCIES = [
  { id: '10', name: 'Port Alder Transit' },
  { id: '22', name: 'Alder Bay Bus and Ferry' },
] as const;

export interface Mode {
  /** As HFP topics spell it. */
  name: 'metro' | 'train' | 'tram' | 'bus' | 'ferry';
  routeType: number;
  agency: string;
  /** The mean speed between stops on a clear street, in metres a second. */
  speed: number;
  dwellSeconds: number;
  blocksBetweenStops: number;
  /** How much it suffers from traffic, from 0 to 1. */
  exposure: number;
  /** If not, it runs on smooth curves of its own. */
  followsStreets: boolean;
  /** Its lines' share of the vehicles, beside a bus line's. */
  fleetWeight: number;
}

const [transit, bay] = [AGENCIES[0].id, AGENCIES[1].id];

// biome-ignore format: a table
export const MODES = {
  metro: { name: 'metro', routeType: 1, agency: transit, speed: 13, dwellSeconds: 25, blocksBetweenStops: 2, exposure: 0.2, followsStreets: false, fleetWeight: 1.5 },
  train: { name: 'train', routeType: 2, agency: transit, speed: 17, dwellSeconds: 40, blocksBetweenStops: 4, exposure: 0.3, followsStreets: false, fleetWeight: 0.6 },
  tram: { name: 'tram', routeType: 0, agency: transit, speed: 8, dwellSeconds: 20, blocksBetweenStops: 1, exposure: 0.7, followsStreets: true, fleetWeight: 1.3 },
  bus: { name: 'bus', routeType: 3, agency: bay, speed: 9.5, dwellSeconds: 15, blocksBetweenStops: 1, exposure: 1, followsStreets: true, fleetWeight: 1 },
  ferry: { name: 'ferry', routeType: 4, agency: bay, speed: 6, dwellSeconds: 90, blocksBetweenStops: 1, exposure: 0.2, followsStreets: false, fleetWeight: 0.6 },
} as const satisfies Record<string, Mode>;
