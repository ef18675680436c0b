/** Scores predictions by the ETA Accuracy Benchmark, through the statistic's own pure core. */
import { at, getOrCreate } from '@linepulse/base';
import { isFirstInMinute, numberAt, type Prediction, type Publication, SampleWriter } from '@linepulse/model';
import { gather, newAccuracyState, noCounts, scoresOf, scoreTrips, sweep } from '@linepulse/statistics/accuracy';
import { importTimetable, lastCallOf, planOf, type Surroundings, type Timetable } from '@linepulse/timetable';
import { expectedAt, unpackForecast } from '@linepulse/tracking';
import { corpusPath } from '../testing/corpus.ts';
import { Observer } from '../testing/observer.ts';
import { percent, printTable, printTarget, signed } from './figures.ts';
import { recorded } from './recordings.ts';

const [CARRIED, SAME_CALLS] = ['carried', 'same calls'];

/** Beside each feed's predictions it scores two more sources: the delay carried forward, and ours for those same calls. */
class ScoringObserver extends Observer {
  readonly #accuracy = newAccuracyState();
  readonly #counts = new Map<string, number[]>();
  readonly #times = new Map<string, number>();
  readonly #around: Surroundings;

  constructor(timetable: Timetable) {
    super(timetable);
    this.#around = { inUse: [timetable], byId: new Map([[timetable.id, timetable]]), timeZone: timetable.timeZone };
  }

  override publish(publication: Publication, feed = 'feed'): void {
    const known = this.records.length;
    super.publish(publication, feed);
    const { inUse } = this.#around;
    gather(this.#accuracy, feed, publication, this.records.slice(known), inUse);
    if (publication.type === 'snapshot' && isFirstInMinute(publication.time, this.#times.get(feed))) {
      const carried = this.#carried(feed, publication.time);
      const keys = new Set(carried.map(({ trip }) => trip.key));
      const same = [...(publication.predictions ?? [])].filter(({ trip }) => keys.has(trip.key));
      gather(this.#accuracy, CARRIED, { ...publication, predictions: carried }, [], inUse);
      gather(this.#accuracy, SAME_CALLS, { ...publication, predictions: same }, [], inUse);
    }
    this.#times.set(feed, publication.time);
    const swept = sweep(this.#accuracy, feed, publication);
    for (const score of swept ? scoreTrips(swept, this.#around) : []) {
      const counts = getOrCreate(this.#counts, score.feed, noCounts);
      for (const digit of score.marks.flatMap((mark) => [...mark[4]]))
        counts[numberAt(digit, 0, 1)] = at(counts, numberAt(digit, 0, 1)) + 1;
    }
  }

  #carried(feed: string, time: number): Prediction[] {
    return [...this.differ(feed).trip].flatMap(([, { value: trip, missingSince }]) => {
      const plan = planOf(trip, this.#around);
      if (!plan || trip.forecast === undefined || missingSince !== null) return [];
      const { firstCall } = unpackForecast(trip.forecast).own;
      const writer = new SampleWriter(time);
      for (let call = firstCall; call <= lastCallOf(plan); call++) {
        const { arrival, departure } = expectedAt(plan, { firstCall, delays: [trip.delay ?? 0] }, call);
        writer.add(call, call === 0 ? departure : arrival);
      }
      return writer.text ? [{ trip, source: 'position', hasVehicle: true, samples: writer.text }] : [];
    });
  }

  scores(feed: string) {
    return scoresOf(this.#counts.get(feed) ?? noCounts());
  }
}

type Scores = ReturnType<typeof scoresOf>;
const overallOf = (scores: Scores): number => 100 * (scores.at(-1)?.share ?? Number.NaN);

const rowOf = (name: string, scores: Scores) => ({
  Predictions: name,
  ...Object.fromEntries(scores.map(({ bucket, share }) => [bucket, percent(100 * (share ?? Number.NaN))])),
  Early: percent((100 * (scores.at(-1)?.early ?? 0)) / (scores.at(-1)?.samples ?? 0)),
  Samples: scores.at(-1)?.samples ?? 0,
  Unscored: scores.at(-1)?.unscored ?? 0,
});

/** Prints how our forecasts do on a recording of positions, and gives the points by which they beat the delay carried forward. */
async function printForecasts(city: string, feed: string): Promise<number> {
  const observer = new ScoringObserver(await importTimetable(corpusPath('recordings', city, 'gtfs.zip')));
  for (const { body } of recorded(city, feed)) observer.poll(body, feed);
  observer.end();
  printTable([
    rowOf('the delay carried forward', observer.scores(CARRIED)),
    rowOf('ours, for the same trips', observer.scores(SAME_CALLS)),
    rowOf("ours, with each vehicle's next trip", observer.scores(feed)),
  ]);
  return (
    Math.min(overallOf(observer.scores(SAME_CALLS)), overallOf(observer.scores(feed))) -
    overallOf(observer.scores(CARRIED))
  );
}

export async function printWashingtonForecasts(): Promise<void> {
  const gain = await printForecasts('washington', 'coordinates-only');
  printTarget(`our forecasts beat the delay carried forward by 6 points: ${signed(gain, 'points')}`, gain >= 6);
}

export async function printAustinForecasts(): Promise<void> {
  console.log('Nothing was tuned to this recording.');
  const gain = await printForecasts('austin', 'vehicle-positions');
  printTarget(`our forecasts beat the delay carried forward: ${signed(gain, 'points')}`, gain > 0);
}

export async function printBostonPredictions(): Promise<void> {
  const observer = new ScoringObserver(await importTimetable(corpusPath('recordings', 'boston', 'gtfs-partial.zip')));
  const positions = [...recorded('boston', 'vehicle-positions')];
  for (const [index, updates] of [...recorded('boston', 'trip-updates')].entries()) {
    for (const { body, feed } of [updates, positions[index] ?? []].flat()) observer.poll(body, feed);
  }
  console.log("The agency's own predictions, against the visits from its trip updates and positions together.");
  printTable([rowOf('trip updates', observer.end().scores('trip-updates'))]);
}
