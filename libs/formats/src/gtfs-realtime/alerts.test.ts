import type { AlertSpec } from '@linepulse/tools/testing/feeds';
import { march, readFeed } from '@linepulse/tools/testing/snapshots';
import { describe, expect, it } from 'vitest';

const time = march('08:05');
const read = (...alerts: AlertSpec[]) => readFeed({ time, alerts }).snapshot;

describe('an alert', () => {
  it('has the text there is, and null for the rest', () => {
    const description = '<p>Lift closed</p>';
    expect(
      read({ entityId: 'a1', description, effect: 'DETOUR', periods: [{ start: time * 1000, end: 0 }] }).alerts,
    ).toEqual([
      {
        key: 'a1',
        header: null,
        description,
        url: null,
        cause: null,
        effect: 'DETOUR',
        severity: null,
        activePeriods: [{ start: time, end: null }],
        selectors: [],
        translations: [{ language: null, header: null, description, url: null }],
      },
    ]);
  });

  it('keeps every language', () => {
    const inBoth = (fi: string, en: string) => ({
      translation: [
        { language: 'fi', text: fi },
        { language: 'en', text: en },
      ],
    });
    const alert = { headerText: inBoth('Lakko', 'Strike'), url: inBoth('javascript:x', 'https://example.org') };
    expect(readFeed({ time, entities: [{ id: 'a1', alert }] }).snapshot.alerts).toMatchObject([
      {
        header: 'Strike',
        translations: [
          { language: 'fi', header: 'Lakko', description: null, url: null },
          { language: 'en', header: 'Strike', description: null, url: 'https://example.org' },
        ],
      },
    ]);
  });

  it('prefers a translation that is neither blank nor marked up', () => {
    const translation = [
      { text: ' ' },
      { text: '<b>Closed</b>', language: 'en-html' },
      { text: 'Closed', language: 'en' },
    ];
    const { alerts } = readFeed({ time, entities: [{ id: 'a1', alert: { headerText: { translation } } }] }).snapshot;
    expect(alerts[0]?.header).toBe('Closed');
  });

  it.each([
    [['fi', '', 'en-GB'], 'en-GB'],
    [['fi', '', 'sv'], ''],
    [['fi', 'sv'], 'fi'],
  ])('in the languages %j is shown in "%s"', (languages, chosen) => {
    const translation = languages.map((language) => ({ text: `in ${language}.`, language }));
    const { alerts } = readFeed({ time, entities: [{ id: 'a1', alert: { headerText: { translation } } }] }).snapshot;
    expect(alerts[0]?.header).toBe(`in ${chosen}.`);
  });

  it('is shown for its communication period, else its impact period, whatever its active period', () => {
    const impact = { activePeriod: [{ start: 1 }], impactPeriod: [{ start: 2 }] };
    const entities = [
      { id: 'a1', alert: impact },
      { id: 'a2', alert: { ...impact, communicationPeriod: [{ start: 3 }] } },
    ];
    const { alerts } = readFeed({ time, entities }).snapshot;
    expect(alerts.flatMap(({ activePeriods }) => activePeriods.map(({ start }) => start))).toEqual([2, 3]);
  });

  it('links only to the web', () => {
    const { alerts } = read({ url: 'https://example.org/works' }, { url: 'javascript:alert(1)' });
    expect(alerts.map(({ url }) => url)).toEqual(['https://example.org/works', null]);
  });

  it('keeps the fields of a selector together, and selectors apart', () => {
    const { alerts } = read({
      selectors: [
        { routeId: 'r7', stopId: 'B' },
        { routeType: 0 },
        { trip: { tripId: 't1', startDate: '20270310', startTime: '8:05:00' } },
      ],
    });
    expect(alerts[0]?.selectors).toMatchObject([
      { line: 'r7', stop: 'B', routeType: null, direction: null },
      { line: null, stop: null, routeType: 0 },
      { tripId: 't1', line: null, serviceDate: '20270310', startTime: '08:05:00' },
    ]);
  });

  it('is keyed by its content where entity ids repeat', () => {
    const [lift, works] = [
      { entityId: '0', header: 'Lift' },
      { entityId: '0', header: 'Works' },
    ];
    const { alerts, rejects } = read(lift, works, works);
    expect(alerts).toHaveLength(2);
    expect(read(works, lift).alerts).toEqual(alerts.toReversed());
    expect(rejects).toMatchObject([{ outcome: 'skipped', reason: 'repeated-alert' }]);
  });
});
