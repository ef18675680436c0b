import type { Vehicle } from '@linepulse/api/answers';
import { MINUTE } from '@linepulse/model';
import type { Point } from '../mercator.ts';

const FRESH_SECONDS = 1.5 * MINUTE;
const FADED_SECONDS = 5 * MINUTE;
export const LEAST_OPACITY = 0.35;

/** A vehicle as the map draws it, live or from stored positions. */
export interface Marker extends Point {
  key: string;
  bearing: number | null;
  /** Of its position, in seconds. */
  time: number;
  vehicle: Pick<Vehicle, 'id' | 'line' | 'delay' | 'speed'> & Partial<Vehicle>;
}

/** The vehicles at one instant, and the data's time then. */
export type Fleet = (nowMs: number) => { time: number; markers: Marker[] };

/** A marker at its place on the screen, in pixels. */
export interface Placed extends Point {
  marker: Marker;
}

/** An old position fades. */
export function opacityOf(marker: Marker, time: number): number {
  const faded = Math.min(1, Math.max(0, (time - marker.time - FRESH_SECONDS) / (FADED_SECONDS - FRESH_SECONDS)));
  return 1 - faded * (1 - LEAST_OPACITY);
}
