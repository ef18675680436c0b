/** Prints how well stop visits match the simulator's truth, and how two real feeds agree. See docs/visits.md. */
import { HOUR } from '@linepulse/model';
import { corpusIsAbsent } from '../testing/corpus.ts';
import { compareBoston } from './boston.ts';
import { meetsTargets } from './score.ts';
import { measure, SOURCES, trialOf } from './simulated.ts';

const MONDAY_MORNING = Date.parse('2026-01-05T07:00:00+01:00') / 1000;
const seed = Number(process.env.SEED ?? 1);

const printRow = (...cells: (string | number)[]) => console.log(`| ${cells.join(' | ')} |`);
const percent = (share: number) => `${share.toFixed(1)} %`;

function printHeader(...names: string[]): void {
  printRow(...names);
  printRow(...names.map(() => '---'));
}

const trial = await trialOf({ seed }, MONDAY_MORNING, HOUR);
printHeader('Source', 'Stops served', 'Found', 'Within 20 s', 'Invented', 'At skipped stops', 'On-time share');
for (const [name, source] of Object.entries(SOURCES)) {
  const score = measure(trial, source);
  const { served, found, close, invented, atSkippedStops, onTimeError } = score;
  const offBy = `${onTimeError > 0 ? '+' : ''}${onTimeError.toFixed(2)} points`;
  printRow(name, served, percent(found), percent(close), invented.length, atSkippedStops, offBy);
  if (!meetsTargets(score)) process.exitCode = 1;
}

if (corpusIsAbsent) console.log('\nBoston is left out: LINEPULSE_CORPUS names no folder of recordings.');
else {
  const { fromUpdates, fromPositions, fromBoth, arrivals, departures } = await compareBoston();
  console.log(
    `\nBoston: ${fromUpdates} visits from trip updates, ${fromPositions} from positions, ${fromBoth} from both.\n`,
  );
  printHeader('Trip updates less positions', 'Pairs', 'Median', '90 % within', 'Within 20 s', 'Within 60 s');
  for (const [name, { pairs, median, p90Size, within20, within60 }] of Object.entries({ arrivals, departures })) {
    printRow(name, pairs, `${median} s`, `${p90Size} s`, percent(within20), percent(within60));
  }
}
