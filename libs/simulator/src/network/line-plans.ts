import { at } from '@linepulse/base';
import type { Point } from '../geography/plane.ts';
import { MODES, type Mode } from './modes.ts';

export interface LinePlan {
  name: string;
  mode: Mode;
  color: string;
  /** Crossings of the town plan that the line passes, or a ferry's piers. A loop ends where it starts. */
  via: Point[];
  byFrequency?: true;
}

const { metro, train, tram, bus, ferry } = MODES;

/** A smaller city takes the first few, so the first five hold a loop, a frequency line and both agencies. */
// biome-ignore format: a table
export const LINE_PLANS: readonly LinePlan[] = [
  { name: '1', mode: tram, color: '2E9E5B', via: [[-13, 8], [-8, 4], [-2, 3], [1, 1], [7, 1], [12, 3]] },
  { name: '20', mode: bus, color: '3D7DD8', via: [[-6, 16], [-4, 11], [-3, 6], [-2, 3], [-2, 0]] },
  { name: 'M1', mode: metro, color: 'E5432E', via: [[-18, 6], [-10, 6], [-6, 5], [-2, 3], [5, 3], [11, 6], [17, 6]] },
  { name: 'C', mode: tram, color: 'E8A317', via: [[-7, 2], [-7, 6], [-4, 8], [4, 8], [6, 6], [6, 2], [4, 0], [-5, 0], [-7, 2]] },
  { name: 'M2', mode: metro, color: '1F5FBF', via: [[-11, 14], [-6, 9], [-4, 5], [-2, 3], [1, 4], [5, 9], [10, 14]], byFrequency: true },
  { name: 'F', mode: ferry, color: '14A3C7', via: [[-2, 0], [-3.8, -3.9], [4.5, -4.2], [9, 0]] },
  { name: 'R', mode: train, color: '7A4BC2', via: [[0, 18], [0, 9], [-2, 3], [-9, 1], [-19, 1]] },
  { name: '2', mode: tram, color: 'D6409F', via: [[-3, 14], [-1, 8], [-2, 3], [-6, 3], [-14, 2]] },
  { name: '3', mode: tram, color: '0F9B94', via: [[-9, 10], [-5, 6], [0, 5], [7, 5], [13, 10]] },
  { name: '4', mode: tram, color: 'F0762B', via: [[6, 14], [4, 6], [1, 2], [-4, 1], [-10, 0]] },
  { name: '21', mode: bus, color: '8A9A1B', via: [[-15, 0], [-13, 6], [-8, 11], [0, 12], [7, 11]] },
  { name: '22', mode: bus, color: 'B5568C', via: [[-2, 10], [8, 9], [13, 5], [15, 0]] },
  { name: '23', mode: bus, color: '5B6BD6', via: [[-2, 3], [4, 4], [10, 2], [19, 2]] },
  { name: '24', mode: bus, color: 'C2703D', via: [[-18, 8], [-12, 9], [-7, 7], [-2, 6], [1, 4]] },
  { name: '25', mode: bus, color: '3FA37C', via: [[4, 17], [3, 11], [1, 7], [0, 0]] },
  { name: '26', mode: bus, color: 'C9485B', via: [[9, 0], [9, 7], [11, 11], [14, 13]] },
  { name: '27', mode: bus, color: '2B8CB0', via: [[-14, 13], [-11, 8], [-10, 3], [-7, 0]] },
  { name: '28', mode: bus, color: '9C6ADE', via: [[5, 3], [8, 7], [14, 8], [18, 9]] },
  { name: '30', mode: bus, color: 'B8892B', via: [[-14, 11], [-8, 14], [-1, 15], [6, 15], [11, 12]] },
  { name: '31', mode: bus, color: '5FA83A', via: [[-19, 5], [-15, 6], [-11, 4], [-5, 4], [-2, 3]] },
  { name: '32', mode: bus, color: 'E06C8A', via: [[-9, 16], [-7, 12], [-5, 7], [-4, 0]] },
  { name: '33', mode: bus, color: '4A8F9E', via: [[19, 5], [14, 3], [11, 0], [5, 1], [3, 5]] },
  { name: '34', mode: bus, color: '96603F', via: [[8, 16], [8, 11], [7, 6], [7, 0]] },
  { name: '35', mode: bus, color: '6F7FA8', via: [[-3, 17], [1, 14], [2, 9], [-2, 3]] },
  { name: '36', mode: bus, color: 'A23FB0', via: [[-18, 2], [-16, 9], [-10, 12], [-4, 10]] },
];

/** A bus line beyond the planned ones, which finds its own way. */
export const extraBusLine = (index: number): LinePlan => ({
  name: `${100 + index}`,
  mode: bus,
  color: at(LINE_PLANS, index % LINE_PLANS.length).color,
  via: [],
});
