import type { Vehicle } from '@linepulse/api/answers';
import type { Point } from '../mercator.ts';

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
