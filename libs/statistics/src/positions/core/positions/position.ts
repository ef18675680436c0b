import type { LatLon } from '@linepulse/geo';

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

/** A place, and when a vehicle was there. */
export type Mark = Pick<Fix, 'lat' | 'lon' | 'time'>;

export const markOf = ({ lat, lon, time }: Mark): Mark => ({ lat, lon, time });

export function moveMark(mark: Mark, { lat, lon, time }: Mark): void {
  mark.lat = lat;
  mark.lon = lon;
  mark.time = time;
}
