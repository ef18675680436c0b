/** Prints how well stop visits and predictions match real recordings and the simulator's truth. Arguments choose sections. */

import { corpusIsAbsent } from '../testing/corpus.ts';
import { printBoston } from './boston.ts';
import { printCoordinates, printDriving, printSparse, printStatus, printTidy, printUpdates } from './city-sections.ts';
import { printAustinForecasts, printBostonPredictions, printWashingtonForecasts } from './predictions.ts';
import { printAustin, printWashington } from './recordings.ts';

const SECTIONS = [
  { name: 'washington', title: 'Real: buses in Washington', print: printWashington, isReal: true },
  { name: 'austin', title: 'Real: buses in Austin', print: printAustin, isReal: true },
  { name: 'boston', title: "Real: Boston's subway", print: printBoston, isReal: true },
  { name: 'forecasts', title: 'Real: our forecasts in Washington', print: printWashingtonForecasts, isReal: true },
  { name: 'austin-forecasts', title: 'Real: our forecasts in Austin', print: printAustinForecasts, isReal: true },
  { name: 'boston-predictions', title: "Real: Boston's own predictions", print: printBostonPredictions, isReal: true },
  { name: 'messy', title: 'Simulated: the messy city, coordinates every 30 s', print: printCoordinates },
  { name: 'status', title: 'Simulated: the same with stop status', print: printStatus },
  { name: 'sparse', title: 'Simulated: coordinates every two minutes, no shapes, no speeds', print: printSparse },
  { name: 'updates', title: "Simulated: the messy city's trip updates alone", print: printUpdates },
  { name: 'driving', title: 'Simulated: mean driving time between neighbouring stops', print: printDriving },
  { name: 'tidy', title: 'Simulated: a small tidy city, by each source', print: printTidy },
];

const asked = process.argv.slice(2);
const names = SECTIONS.map(({ name }) => name);
const unknown = asked.find((name) => !names.includes(name));
if (unknown !== undefined) {
  console.error(`There is no section ${unknown}. Give any of: ${names.join(', ')}.`);
  process.exit(2);
}

for (const { name, title, print, isReal } of SECTIONS) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  console.log(`\n## ${title} (${name})\n`);
  if (isReal && corpusIsAbsent) console.log('Skipped: LINEPULSE_CORPUS names no folder of recordings.');
  else await print();
}
