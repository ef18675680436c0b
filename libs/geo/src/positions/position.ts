import type { LatLon } from '../geometry.ts';

/** One report of where a vehicle was. */
export interface Fix extends LatLon {
  /** The vehicle's own time, else its snapshot's. */
  time: number;
  /** As the feed sent them. */
  speed: number | null;
  bearing: number | null;
  /** The vehicle's own, else its trip's. */
  delay: number | null;
}

export interface Position extends Fix {
  feed: string;
  vehicle: string;
  line: string | null;
  tripKey: string | null;
}
