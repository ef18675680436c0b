import { getOrCreate } from '@linepulse/base';
import { type District, districtAt } from '../geography/districts.ts';
import { CENTRE, type Land } from '../geography/land.ts';
import { distance, type Point } from '../geography/plane.ts';
import type { Mode } from './modes.ts';

export interface Station {
  /** Digits only, as HFP sends stop ids as numbers. */
  id: string;
  name: string;
  point: Point;
  district: District;
  platforms: Platform[];
}

export interface Platform {
  id: string;
  code: string;
  station: Station;
  mode: Mode;
  point: Point;
}

const SAME_PLATFORM_METRES = 3;

/** Lines that stop at the same crossing share its station, and a platform if they leave the same way. */
export class Stations {
  readonly #byCrossing = new Map<string, Station>();

  constructor(
    private readonly land: Land,
    private readonly districts: District[],
    private readonly nextName: () => string,
  ) {}

  all(): Station[] {
    return [...this.#byCrossing.values()];
  }

  platform(crossing: Point, mode: Mode, point: Point): Platform {
    const station = getOrCreate(this.#byCrossing, crossing.join(), () => this.#build(crossing));
    const { platforms } = station;
    const known = platforms.find((other) => other.mode === mode && distance(other.point, point) < SAME_PLATFORM_METRES);
    if (known) return known;
    const number = platforms.length + 1;
    const platform = { id: `${Number(station.id) + number}`, code: `${number}`, station, mode, point };
    platforms.push(platform);
    return platform;
  }

  #build(crossing: Point): Station {
    const district = districtAt(this.districts, crossing);
    return {
      id: `${(10_000 + this.#byCrossing.size) * 100}`,
      name: this.#nameAt(crossing, district),
      point: this.land.toGround(crossing),
      district,
      platforms: [],
    };
  }

  #nameAt(crossing: Point, district: District): string {
    if (distance(crossing, CENTRE) === 0) return 'Central Station';
    if (crossing[1] < 0) return `${district.name} Pier`;
    return distance(crossing, district.heart) < 0.5 ? district.name : this.nextName();
  }
}
