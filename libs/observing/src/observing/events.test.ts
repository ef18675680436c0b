import { readFileSync } from 'node:fs';
import { readHfpLines } from '@linepulse/formats/hfp';
import type { Call, TripInstance } from '@linepulse/model';
import { corpusIsAbsent, corpusPath } from '@linepulse/tools/testing/corpus';
import { briefly, clock } from '@linepulse/tools/testing/journeys';
import { Observer } from '@linepulse/tools/testing/observer';
import { timetableFrom } from '@linepulse/tools/testing/timetables';
import { describe, expect, it } from 'vitest';

const timetable = await timetableFrom({ calls: { t1: 'A 08:00, B 08:03, C 08:05, B 08:07, D 08:10' } });
const JOURNEY = {
  key: 't1~20260105',
  tripId: 't1',
  serviceDate: '20260105',
  startTime: null,
  line: 'r1',
  direction: 0,
};

/** @param events each `B arrives 08:03` or `B leaves 08:04` */
function visitsFrom(timetableId: TripInstance['timetableId'], events: string[]) {
  const observer = new Observer(timetableId === null ? undefined : timetable);
  for (const [index, event] of events.entries()) {
    const [stop = '', kind, time = ''] = event.split(' ');
    const [arrival, departure] = kind === 'arrives' ? [clock(time), null] : [null, clock(time)];
    const call: Call = { stop, sequence: null, arrival, departure, skipped: false };
    const passage = { trip: { ...JOURNEY, timetableId }, vehicleId: 'v1', source: 'event' as const, calls: [call] };
    observer.publish({
      type: 'update',
      time: index,
      changes: [],
      departed: [],
      positionPassages: [],
      passages: [passage],
    });
  }
  return observer.visits;
}

describe.each([timetable.id, null])('stop events, against timetable %s', (timetableId) => {
  it('join an arrival with the last word on its departure, however long the wait', () => {
    const visits = visitsFrom(timetableId, ['C arrives 08:05', 'C leaves 08:20', 'C leaves 08:20:08']);
    expect(visits.map(briefly)).toEqual(['C 08:05:00 08:20:08 event']);
  });

  it('tell the two calls of a loop apart, even when the first is later than the second was planned', () => {
    const events = ['A leaves 08:05', 'B arrives 08:08', 'B leaves 08:08:20', 'C leaves 08:10', 'B arrives 08:12'];
    expect(visitsFrom(timetableId, events).map(briefly)).toEqual([
      'A - 08:05:00 event',
      'B 08:08:00 08:08:20 event',
      'C - 08:10:00 event',
      'B 08:12:00 - event',
    ]);
  });
});

it('finds the call of a loop by its planned time when nothing came before', () => {
  expect(visitsFrom(timetable.id, ['B leaves 08:07:30'])).toMatchObject([
    { sequence: 4, plannedDeparture: clock('08:07') },
  ]);
});

it('counts neither the wait at the first stop nor the drive off from the last', () => {
  const visits = visitsFrom(timetable.id, ['A arrives 07:48', 'A leaves 08:01', 'D arrives 08:11', 'D leaves 08:15']);
  expect(visits.map(briefly)).toEqual(['A - 08:01:00 event', 'D 08:11:00 - event']);
});

describe.skipIf(corpusIsAbsent)('real stop events', () => {
  it.each([
    { file: 'stopChange', visits: ['1130110 13:24:41 13:24:58 event'] },
    { file: 'currentStopNull', visits: ['4150208 16:33:00 16:33:00 event', '4170215 16:47:21 16:48:22 event'] },
    {
      file: 'serviceJourneyChangeSameStopWithoutDeadRun',
      visits: ['4810214 06:47:24 06:47:24 event', '4810216 06:48:30 - event', '4810216 - 06:53:05 event'],
    },
    {
      file: 'wrongServiceJourneySelectedDuringDeadRun',
      visits: ['4820214 - 05:45:57 event', '4820213 05:46:49 - event', '4820207 05:50:46 05:54:08 event'],
    },
  ])('give the visits of $file', async ({ file, visits }) => {
    const observer = new Observer();
    for await (const messages of readHfpLines([readFileSync(corpusPath('hfp', `${file}.hfp`), 'utf8')])) {
      observer.hear(messages);
    }
    const fromEvents = observer.end().visits.filter(({ source }) => source === 'event');
    expect(fromEvents.map(briefly).sort()).toEqual(visits.sort());
  });
});
