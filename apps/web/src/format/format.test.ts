import { describe, expect, it } from 'vitest';
import { badgeColors } from './contrast.ts';
import { csvText } from './csv.ts';
import { withoutLineName } from './names.ts';
import { formatDelay, formatShare } from './quantities.ts';
import { delayBand } from './scales.ts';
import { search } from './search.ts';
import { hoursSpanning } from './time.ts';

describe('figures', () => {
  it.each([
    [null, '–'],
    [-0.3, '0s'],
    [-45, '−45s'],
    [59.6, '+1m 00s'],
    [3_725, '+1h 02m'],
  ])('writes a delay of %s as %s', (delay, text) => expect(formatDelay(delay)).toBe(text));

  it('never rounds a share to all or none', () => {
    expect([0, 0.001, 0.5, 0.999, 1].map(formatShare)).toEqual(['0%', '<1%', '50%', '>99%', '100%']);
  });

  it.each([
    [null, 'Unknown'],
    [-60.5, 'Early'],
    [-60, 'To 2 min'],
    [300, '2–5 min'],
    [301, '5–10 min'],
  ])('colours a delay of %s as %s', (delay, label) => expect(delayBand(delay).label).toBe(label));
});

it('spans hours across midnight, gaps included', () => {
  expect(hoursSpanning([1, 22])).toEqual([22, 23, 0, 1]);
  expect(hoursSpanning([])).toEqual([]);
});

it('finds names without regard to case or accents, whole ones first', () => {
  expect(search(['Töölöntori', 'Kamppi', 'Töölö'], ' TOOLO', (name) => [name])).toEqual(['Töölö', 'Töölöntori']);
});

it('puts names that start with the text before words that do, and those before the rest', () => {
  const names = ['Green Line', 'Ash Road', 'Red Line'];
  expect(search(names, 'r', (name) => [name])).toEqual(['Red Line', 'Ash Road', 'Green Line']);
});

it.each([
  ['320 AIRPORT', '320', 'AIRPORT'],
  ['7 - St Pauli', '7', 'St Pauli'],
  ['70 Harbour', '7', '70 Harbour'],
  ['1 Av', '1', '1 Av'],
  ['Harbour', null, 'Harbour'],
])('writes the headsign %s of line %s as %s', (headsign, line, text) =>
  expect(withoutLineName(headsign, line)).toBe(text),
);

it('darkens a badge until white text is legible, or else writes in black', () => {
  // 118 is the lightest grey on which white has a contrast of 4.5.
  expect(Number.parseInt(badgeColors('#999999').background.slice('rgb('.length), 10)).toBeLessThanOrEqual(118);
  expect(badgeColors('#ffc72c')).toEqual({ background: '#ffc72c', color: '#000000' });
});

it('writes CSV in which text is never a formula, and numbers stay numbers', () => {
  const rows = [
    { name: '=1\n+1', delay: -5 },
    { name: 'a;b', delay: null, share: 0.5 },
  ];
  expect(csvText(rows)).toBe('\ufeffname,delay,share\r\n"\'=1\n+1",-5,\r\n"a;b",,0.5');
});
