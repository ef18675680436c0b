import { expect, it } from 'vitest';
import { type Kind, NameIndex, search } from './name-index.ts';

const named = (kind: Kind, name: string, other: string | null = null) => ({
  kind,
  id: name,
  name,
  detail: kind === 'line' ? other : null,
  code: kind === 'stop' ? other : null,
  lat: null,
  lon: null,
});

const index = await NameIndex.of([
  named('line', '10', 'Central Station – Harbour'),
  named('line', '1', 'Spring Garden'),
  named('stop', 'Central Station North'),
  named('stop', 'Central Station'),
  named('stop', 'Mill St Before Duke St', '1000'),
  named('stop', 'Mill St After Ash Road', '1001'),
  named('stop', 'Station Road'),
  named('stop', 'Töölöntori'),
  named('vehicle', '1000'),
]);

it.each([
  ['central station', ['Central Station', 'Central Station North', '10']],
  ['duke, MILL', ['Mill St Before Duke St']],
  ['line 1', ['1', '10']],
  ['Vehicle 1000', ['1000']],
  ['stop 1000', ['Mill St Before Duke St']],
  ['1000', ['1000', 'Mill St Before Duke St']],
  ['Station Road', ['Station Road']],
  ['toolo', ['Töölöntori']],
  ['tori', ['Töölöntori']],
  ['Sprng Garden', ['1']],
  ['1002', []],
  ['?!', []],
])('finds for "%s": %j', (text, names) => expect(search([index], text).map(({ name }) => name)).toEqual(names));
