import type { Vehicle } from '@linepulse/api/answers';
import { secondsOf } from '../format/time.ts';
import { bearingOf, metresBetween, type Point, project } from '../map/mercator.ts';
import type { Marker } from '../map/vehicles/marker.ts';

const SHORTEST_GLIDE_MS = 400;
const LONGEST_GLIDE_MS = 15_000;
/** Further than this is a gap in the data, and gliding would invent a path. */
const LONGEST_GLIDE_METRES = 3_000;

/** A live vehicle, which glides to each new position in about the time that the next will take to come. */
export class MovingVehicle implements Marker {
  x = 0;
  y = 0;
  bearing: number | null = null;
  time = 0;
  #from: Point | null = null;
  #to: Point | null = null;
  #startMs = 0;
  #durationMs = SHORTEST_GLIDE_MS;

  constructor(
    readonly key: string,
    public vehicle: Vehicle,
    snapshotTime: number,
    nowMs: number,
  ) {
    this.update(vehicle, snapshotTime, nowMs);
  }

  update(vehicle: Vehicle, snapshotTime: number, nowMs: number): void {
    const { lat, lon, bearing, time } = vehicle;
    const isInPlace = this.#to !== null && lat === this.vehicle.lat && lon === this.vehicle.lon;
    this.vehicle = vehicle;
    this.time = time === null ? snapshotTime : secondsOf(time);
    this.bearing = bearing ?? this.bearing;
    if (lat === null || lon === null) this.#to = null;
    else if (!isInPlace) this.#glideTo(project(lon, lat), nowMs);
  }

  /** Sets `x` and `y`, and says whether it has a position at all. */
  advance(nowMs: number): boolean {
    if (!this.#from || !this.#to) return false;
    const share = Math.min(1, Math.max(0, (nowMs - this.#startMs) / this.#durationMs));
    this.x = this.#from.x + (this.#to.x - this.#from.x) * share;
    this.y = this.#from.y + (this.#to.y - this.#from.y) * share;
    return true;
  }

  #glideTo(to: Point, nowMs: number): void {
    const last = this.#to ?? to;
    const metres = metresBetween(last, to);
    if (this.vehicle.bearing === null) this.bearing = bearingOf(last, to) ?? this.bearing;
    this.#from = this.advance(nowMs) && metres <= LONGEST_GLIDE_METRES ? { x: this.x, y: this.y } : to;
    this.#to = to;
    this.#durationMs = Math.min(LONGEST_GLIDE_MS, Math.max(SHORTEST_GLIDE_MS, nowMs - this.#startMs));
    this.#startMs = nowMs;
  }
}
