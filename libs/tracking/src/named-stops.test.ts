import { EIGHT_O_CLOCK } from '@linepulse/tools/testing/entities';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { type Said, track } from '@linepulse/tools/testing/tracking';
import { describe, expect, it } from 'vitest';
import type { Crossing } from './results.ts';

const timetable = await timetableFrom({
  calls: {
    t1: 'A 08:00, B 08:02, C 08:04, D 08:06',
    back: 'D 08:10, A 08:16',
    loop: 'A 08:00, B 08:02, C 08:04, B 08:06, A 08:08',
  },
});

const at = (time: number, stop: string, more = {}): Said => ({ time, stop, stopStatus: 'stopped', ...more });
const to = (time: number, stop: string, more = {}): Said => ({ time, stop, stopStatus: 'in-transit', ...more });
const seconds = (crossing: Crossing | null) => (crossing ? crossing.time - EIGHT_O_CLOCK : '-');

describe.each([
  ['with a timetable', timetable],
  ['with none', null],
])('stops named without coordinates, %s', (_, against) => {
  const loop = [...'ABBCCBBAA'].map((stop, n) => (n % 2 ? to : at)(60 * n, stop, { tripId: 'loop' }));
  const coupled = [to(110, 'B'), to(130, 'C'), to(150, 'C')].flatMap((fix) => [
    fix,
    { ...fix, key: 'v2', stop: fix.time < 150 ? 'B' : 'C' },
  ]);

  it.each<[string, Said[], string[]]>([
    ['put times halfway between fixes', [to(110, 'B'), at(130, 'B'), at(150, 'B'), to(170, 'C')], ['B 120 160']],
    ['time a stop passed between two fixes', [to(110, 'B'), to(130, 'C')], ['B 120 120']],
    ['time nothing across an outage', [to(60, 'B'), at(540, 'C'), to(560, 'D')], ['C - 550']],
    ['count the end of a layover', [at(-720, 'A'), at(-300, 'A'), at(50, 'A'), to(70, 'B')], ['A - 60']],
    ['keep the arrival of a vehicle that vanishes', [to(350, 'D'), at(370, 'D')], ['D 360 -']],
    ['see an arrival under the next name', [to(350, 'D'), at(370, 'D', { tripId: 'back' })], ['D 360 -']],
    ['make nothing of a vehicle that vanishes on the way', [to(290, 'D')], []],
    ['carry on through a swap', [to(110, 'B'), at(130, 'B'), to(150, 'C', { key: 'spare' })], ['B 120 140']],
    ['count coupled units once', coupled, ['B 120 120']],
    ['tell apart the calls of a loop', loop, ['A - 30', 'B 90 150', 'C 210 270', 'B 330 390', 'A 450 -']],
  ])('%s', (_, fixes, expected) => {
    const { calls } = track(against, fixes, { isRestarted: true });
    const found = calls.map(({ stop, arrival, departure }) => `${stop} ${seconds(arrival)} ${seconds(departure)}`);
    expect(found).toEqual(expected);
  });

  it('follow a relief vehicle while the one that broke down keeps reporting', () => {
    const stuck = [0, 200, 400, 588, 608].map((time) => at(time, 'A', { stopSequence: 1 }));
    const relief = [to(590, 'B', { key: 'spare', stopSequence: 2 }), to(610, 'C', { key: 'spare', stopSequence: 3 })];
    expect(track(against, [...stuck, ...relief]).calls.at(-1)).toMatchObject({ stop: 'B', vehicleId: 'spare' });
  });
});
