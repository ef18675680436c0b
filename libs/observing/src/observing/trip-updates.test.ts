import { range } from '@linepulse/base';
import type { Timetable } from '@linepulse/timetable';
import { feedBody, type StopSpec, type TripSpec } from '@linepulse/tools/testing/feeds';
import { briefly, clock } from '@linepulse/tools/testing/journeys';
import { Observer } from '@linepulse/tools/testing/observer';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';

const timetable = await timetableFrom({
  calls: { t1: 'A 08:00, B 08:10, C 08:20', loop: 'A 08:00, B 08:03, A 08:06' },
});

/** `B 08:10`, `B 08:10 08:11` (arrival, departure), `B - 08:11` or `B skipped`. */
function stopOf(text: string): StopSpec {
  const [stop, arrival = '-', departure = arrival] = text.trim().split(' ');
  if (arrival === 'skipped') return { stop, relationship: 'SKIPPED' };
  const event = (time: string) => (time === '-' ? undefined : { time: clock(time) });
  return { stop, arrival: event(arrival), departure: event(departure) };
}

/** By snapshot time, what the feed lists for the trip; null leaves the trip out. */
type Polls = Record<string, string | Partial<TripSpec> | null>;

function play(polls: Polls, against: Timetable | undefined, tripId = 't1'): Observer {
  const observer = new Observer(against);
  for (const [time, said] of Object.entries(polls)) {
    const content = typeof said === 'string' ? { stops: said.split(',').map(stopOf) } : said;
    const trips = content ? [{ tripId, line: 'r1', startDate: '20260105', ...content }] : [];
    observer.poll(feedBody({ time: clock(time), trips }));
  }
  return observer;
}

describe.each([
  { known: 'with a timetable', against: timetable },
  { known: 'from the feed alone', against: undefined },
])('trip updates $known', ({ against }) => {
  it.each<{ behaviour: string; polls: Polls; visits: string[] }>([
    {
      behaviour: 'take a past time as reported, and no forecast',
      polls: { '08:11': 'B 08:10:10 08:10:40, C 08:12' },
      visits: ['B 08:10:10 08:10:40 reported'],
    },
    {
      behaviour: 'follow a revision',
      polls: { '08:11': 'B 08:10:10, C 08:20', '08:12': 'B 08:10:25, C 08:20' },
      visits: ['B 08:10:25 08:10:25 reported'],
    },
    {
      behaviour: 'join an arrival and a departure that come apart, as the only stop listed',
      polls: { '08:10:15': 'B 08:10:10 -', '08:11': 'B - 08:10:50' },
      visits: ['B 08:10:10 08:10:50 reported'],
    },
    {
      behaviour: 'take the last prediction of a stop that is dropped',
      polls: { '08:10': 'B 08:10:50, C 08:20', '08:10:30': 'B 08:10:40, C 08:20', '08:10:45': 'C 08:20' },
      visits: ['B 08:10:40 08:10:40 prediction'],
    },
    {
      behaviour: 'correct a time that passed while the vehicle had yet to come',
      polls: { '08:10': 'B 08:09:55, C 08:20', '08:11': 'B 08:11:20, C 08:21', '08:11:30': 'C 08:21' },
      visits: ['B 08:11:20 08:11:20 reported'],
    },
    {
      behaviour: 'make nothing of a prediction that slips further ahead',
      polls: { '08:09': 'B 08:09:10, C 08:20', '08:09:15': 'B 08:15, C 08:25' },
      visits: [],
    },
    {
      behaviour: 'make nothing of the next stop when a trip turns out not to have left',
      polls: {
        '08:09': 'A - 08:08:55, B 08:10',
        '08:09:15': 'A - 08:14, B 08:15',
        '08:14:15': 'A - 08:14:10, B 08:17',
      },
      visits: ['A - 08:14:10 reported'],
    },
    {
      behaviour: 'make nothing of a stop passed while the feed was down',
      polls: { '08:09': 'B 08:10, C 08:20', '08:15': 'C 08:20' },
      visits: [],
    },
    {
      behaviour: 'make nothing of a trip that vanishes with its prediction ahead',
      polls: { '08:19': 'C 08:20 -', '08:19:15': null, '08:25': null },
      visits: [],
    },
    {
      behaviour: 'take the arrival of a trip that vanishes when it is due',
      polls: { '08:19:50': 'C 08:20 -', '08:20:05': null, '08:25': null },
      visits: ['C 08:20:00 - prediction'],
    },
    {
      behaviour: 'make nothing of a trip that blinks out and returns',
      polls: { '08:10': 'B 08:10:10, C 08:20', '08:10:15': null, '08:10:30': 'B 08:11, C 08:20' },
      visits: [],
    },
    {
      behaviour: 'make nothing of a prediction for a trip that is then cancelled',
      polls: { '08:10': 'B 08:10:10, C 08:20', '08:10:15': { relationship: 'CANCELED' } },
      visits: [],
    },
    {
      behaviour: 'keep a skipped stop apart from those served',
      polls: { '08:09': 'B 08:10, C 08:20', '08:09:30': 'B skipped, C 08:20', '08:11': 'C 08:20' },
      visits: ['B skipped'],
    },
    {
      behaviour: 'take a skip back when the stop is served after all',
      polls: { '08:05': 'B skipped, C 08:20', '08:11': 'B 08:10:30, C 08:20' },
      visits: ['B 08:10:30 08:10:30 reported'],
    },
  ])('$behaviour', ({ polls, visits }) => {
    expect(play(polls, against).end().visits.map(briefly)).toEqual(visits);
  });

  it('give two visits to the stop that a loop calls at twice', () => {
    const polls = { '08:01': 'A - 08:00:30', '08:04': 'B 08:03:30', '08:07': 'A 08:06:30 -' };
    expect(play(polls, against, 'loop').visits.map(briefly)).toEqual([
      'A - 08:00:30 reported',
      'B 08:03:30 08:03:30 reported',
      'A 08:06:30 - reported',
    ]);
  });

  it('write and store nothing while the past stops stay as they are', () => {
    const observer = play({ '08:11': 'A 08:00, B 08:10, C 08:20' }, against);
    const written = observer.records.length;
    const tables = [observer.differ('feed').calls, observer.state.runs];
    for (const table of tables) table.takeTouched();
    const stops = 'A 08:00, B 08:10, C 08:21'.split(',').map(stopOf);
    observer.poll(
      feedBody({ time: clock('08:12'), trips: [{ tripId: 't1', line: 'r1', startDate: '20260105', stops }] }),
    );
    expect(observer.records).toHaveLength(written);
    expect(tables.flatMap((table) => [...table.takeTouched()])).toEqual([]);
  });

  it('let go of a trip that has gone, and say when it was seen', () => {
    const observer = play(
      { '08:05': 'A 08:00, B 08:10', '08:09': 'B 08:10', '08:09:15': null, '08:45': null },
      against,
    );
    expect([observer.differ('feed').calls.size, observer.state.runs.size]).toEqual([0, 0]);
    expect(observer.trips).toMatchObject([{ status: 'listed', firstSeen: clock('08:05'), lastSeen: clock('08:09') }]);
  });
});

it('makes no visit of a delay that is carried forward', () => {
  const late = { stops: [{ stop: 'A', delay: 60 }] };
  const { visits } = play({ '08:02': late, '08:11': late, '08:12': late, '08:22': late }, timetable).end();
  expect(visits).toMatchObject([{ stop: 'A', plannedDeparture: clock('08:00'), actualDeparture: clock('08:01') }]);
});

it('makes up no visit when a whole feed empties', () => {
  const observer = new Observer();
  const trips = [...'abcdef'].map((tripId) => ({ tripId, stops: [stopOf('B 08:10:05'), stopOf('C 08:20')] }));
  observer.poll(feedBody({ time: clock('08:10'), trips }));
  for (const time of ['08:10:15', '08:15']) observer.poll(feedBody({ time: clock(time) }));
  expect(observer.end().visits).toEqual([]);
});

it.each<{ polls: Polls; expected: object }>([
  { polls: { '07:00': 'A 08:00', '07:30': { relationship: 'CANCELED' } }, expected: { status: 'cancelled' } },
  { polls: { '07:00': { relationship: 'CANCELED' }, '07:30': 'A 08:00' }, expected: { status: 'listed' } },
  { polls: { '07:00': { relationship: 'DELETED' }, '07:30': null }, expected: { status: 'deleted', added: false } },
  { polls: { '07:00': { relationship: 'ADDED' } }, expected: { added: true, timetableId: null } },
])('keeps the last word on a trip: $expected', ({ polls, expected }) => {
  expect(play(polls, timetable).end().trips).toMatchObject([expected]);
});

it('keeps an undated trip in one piece across midnight, and apart from the next day’s', () => {
  const polls = { '23:59': 'A 23:58', '24:05': 'B 24:04', '24:06': null, '25:00': null, '47:59': 'A 47:58' };
  const undated = Object.entries(polls).map(([time, said]) => [
    time,
    said && { startDate: undefined, stops: [stopOf(said)] },
  ]);
  expect(play(Object.fromEntries(undated), undefined).visits).toMatchObject([
    { serviceDate: '20260105', stop: 'A' },
    { serviceDate: '20260105', stop: 'B' },
    { serviceDate: '20260106', stop: 'A' },
  ]);
});

it('makes a trip of each day of a shuttle that never changes its name', () => {
  const polls = range(50).map((hour) => [
    `${hour}:30`,
    { startDate: undefined, stops: [stopOf(`s${hour} ${hour}:29`)] },
  ]);
  const { trips } = play(Object.fromEntries(polls), undefined);
  expect(trips.map(({ serviceDate, visits }) => [serviceDate, visits.length])).toEqual([
    ['20260105', 25],
    ['20260106', 25],
  ]);
});
