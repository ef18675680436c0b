import { expect, it } from 'vitest';
import { timetableFaultOf } from './meanings.ts';

it.each([
  [null, 'It is damaged.'],
  ['Fetch it again.', 'It is damaged. Fetch it again.'],
])('words a fault of the timetable whose advice is %s', (advice, text) => {
  const error = { code: 'timetable-format', message: 'It is damaged.', advice };
  expect(timetableFaultOf({ error, state: 'failed', stopTimes: 0 })).toBe(text);
});
