import type { VisitSource } from '@linepulse/model';
import { type Candidate, type Span, type TimeField, wordsOnTime } from './trip-record.ts';

/** An arrival or a departure, and the word that it comes from. */
export interface SettledTime {
  time: number | null;
  word: Candidate;
  /** Set on an estimate from positions. */
  span: Span | undefined;
}

/** An event wins. Otherwise a report stands if it lies between the two fixes that positions give, or they give none. */
export function settleTime(words: Candidate[], field: TimeField): SettledTime | null {
  const [best, report] = wordsOnTime(words, field);
  if (!best) return null;
  const span = field === 'actualArrival' ? best.arrivalSpan : best.departureSpan;
  if (report && isWithin(span, report[field])) return { time: report[field], word: report, span: undefined };
  return { time: best[field], word: best, span };
}

const isWithin = (span: Span | undefined, time: number | null): boolean =>
  span !== undefined && time !== null && span[0] <= time && time <= span[1];

/** What it costs to leave a time out. No number of others outweighs an event. */
const WEIGHTS: Record<VisitSource, number> = { event: 1e6, position: 30, reported: 20, prediction: 10 };
/** Of two that are equally sure, the departure stays, as it is the one that is judged. */
const weightOf = ({ time, word }: SettledTime): number => WEIGHTS[word.source] + Number(time === word.actualDeparture);

export const isForward = (times: (number | null)[]): boolean => {
  let latest = Number.NEGATIVE_INFINITY;
  for (const time of times) {
    if (time !== null && time < latest) return false;
    latest = time ?? latest;
  }
  return true;
};

/** An estimate gives way to the stated times before it, as far as its two fixes allow. */
function giveWay(times: SettledTime[], sign: 1 | -1): void {
  let stated: number | null = null;
  for (const each of times) {
    if (!each.span) stated = each.time;
    else if (isWithin(each.span, stated) && sign * ((stated ?? 0) - (each.time ?? 0)) > 0) each.time = stated;
  }
}

/**
 * Makes a trip's times run forward, and takes away the least that must go for that.
 *
 * @param times in travel order
 */
export function putInOrder(times: SettledTime[]): void {
  if (isForward(times.map(({ time }) => time))) return;
  giveWay(times, 1);
  giveWay(times.toReversed(), -1);
  // The heaviest chain that ends at each time.
  const chains: Chain[] = [];
  const heaviest = (latest: number) =>
    chains.reduce<Chain | null>(
      (best, chain) => ((chain.last.time ?? 0) <= latest && chain.weight > (best?.weight ?? 0) ? chain : best),
      null,
    );
  for (const last of times) {
    const before = heaviest(last.time ?? 0);
    chains.push({ last, before, weight: (before?.weight ?? 0) + weightOf(last) });
  }
  const kept = new Set<SettledTime>();
  for (let chain = heaviest(Number.POSITIVE_INFINITY); chain; chain = chain.before) kept.add(chain.last);
  for (const each of times) if (!kept.has(each)) each.time = null;
}

interface Chain {
  last: SettledTime;
  before: Chain | null;
  weight: number;
}
