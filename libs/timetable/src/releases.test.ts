import { describe, expect, it } from 'vitest';
import { nextRelease, type Release, releasesInUse, releasesOnDay, type TimetableSummary } from './releases.ts';

/** Helsinki is two hours ahead of UTC until 28 March. */
const march = (day: number, time = '12:00') => Date.parse(`2027-03-${String(day).padStart(2, '0')}T${time}+02:00`);

type Import = [id: string, atMs: number, overrides?: Partial<TimetableSummary> & { source?: string | null }];

const from = (first: string, last = '20271231') => ({ dates: { first, last } });

function history(...imports: Import[]): Release[] {
  const releases: Release[] = [];
  for (const [id, atMs, { source = 'url', ...overrides } = {}] of imports) {
    const counts = { lineCount: 1, stopCount: 2, tripCount: 1, stopTimeCount: 2 };
    const usual = { id, timeZone: 'Europe/Helsinki', agencies: ['Harbour'], findings: [], ...from('20270101') };
    const release = nextRelease(releases, { ...usual, ...counts, ...overrides }, source, atMs);
    if (release) releases.push(release);
  }
  return releases;
}

const ids = (releases: Release[]) => releases.map(({ timetable }) => timetable.id).join(' ');

describe('the timetables in use', () => {
  it('keeps the old one first until the new dates begin, and for a week after', () => {
    const releases = history(['old', march(1)], ['new', march(2), from('20270310')]);
    expect(ids(releasesInUse(releases, march(9, '23:59')))).toBe('old new');
    expect(ids(releasesInUse(releases, march(10, '00:00')))).toBe('new old');
    expect(ids(releasesInUse(releases, march(17, '00:00')))).toBe('new');
  });

  it('keeps the one before last for a day, for the trips that began under it', () => {
    const releases = history(['a', march(1)], ['b', march(2, '08:00')], ['c', march(2, '08:30')]);
    expect(ids(releasesInUse(releases, march(2, '09:00')))).toBe('c b a');
    expect(ids(releasesInUse(releases, march(3, '09:00')))).toBe('c b');
  });

  it('never starts a waiting one that a later release has overtaken', () => {
    const releases = history(['a', march(1)], ['withdrawn', march(2), from('20270305')], ['c', march(3)]);
    expect(ids(releasesInUse(releases, march(6)))).toBe('c a');
  });

  it('goes back to an earlier timetable when the publisher does', () => {
    const releases = history(['a', march(1)], ['a', march(2)], ['b', march(3)], ['a', march(3, '13:00')]);
    expect(ids(releases)).toBe('a b a');
    expect(ids(releasesInUse(releases, march(3, '14:00')))).toBe('a b');
  });

  it.each<[string, Import[2], Import[2]]>([
    ['the old one has names only', { stopTimeCount: 0 }, {}],
    ["the source is now another agency's", {}, { source: 'other', agencies: ['Uplands'] }],
    ['it is handed in', {}, { source: null }],
  ])('uses the new one at once and alone when %s', (_, old, next) => {
    const releases = history(['old', march(1), old], ['new', march(2), { ...from('20270310'), ...next }]);
    expect(ids(releasesInUse(releases, march(2)))).toBe('new');
  });

  it("lets the same agency's timetable from a new address wait", () => {
    const releases = history(['old', march(1)], ['new', march(2), { ...from('20270310'), source: 'other' }]);
    expect(ids(releasesInUse(releases, march(3)))).toBe('old new');
  });

  it.each<[Import[2], RegExp]>([
    [{ stopTimeCount: 0 }, /has no stop times/],
    [{ findings: [{ code: 'skipped-rows', message: '', count: 3, example: null }] }, /more bad rows/],
    [{ dates: null }, /has no day/],
    [from('20260101', '20270228'), /ended on 20270228/],
  ])('refuses to replace a good one with %j', (overrides, message) => {
    expect(() => history(['old', march(1)], ['new', march(2), overrides])).toThrow(message);
  });
});

describe('the timetables of a service day', () => {
  const releases = history(
    ['a', march(2, '15:00')],
    ['b', march(3), from('20270305')],
    ['c', march(7, '04:00')],
    ['d', march(8, '22:00'), from('20270101', '20270309')],
    ['e', march(10, '18:00')],
  );

  it.each([
    { date: '20270301', expected: 'a', because: 'the first stands in for earlier days' },
    { date: '20270304', expected: 'a', because: 'a waiting one does not count' },
    { date: '20270305', expected: 'b', because: 'one that starts with the day has it alone' },
    { date: '20270307', expected: 'c b', because: 'an early import has most of the day' },
    { date: '20270308', expected: 'c d', because: 'a late import does not rewrite the day' },
    { date: '20270310', expected: 'e d', because: 'one that had ended comes last' },
  ])('$because', ({ date, expected }) => {
    expect(ids(releasesOnDay(releases, date))).toBe(expected);
  });
});
