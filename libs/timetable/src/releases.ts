import { InputError } from '@linepulse/base';
import { DAY, HOUR, localDate, serviceDayStart, toSeconds } from '@linepulse/model';
import type { Timetable } from './timetable.ts';

/** How long the last timetable, and the one before it, are still matched against after they were replaced. */
const AFTERLIFE_MS = [7 * DAY * 1000, DAY * 1000];
const MAX_WAITING = 2;

export type TimetableSummary = ReturnType<typeof summaryOf>;

export function summaryOf({
  id,
  timeZone,
  agencies,
  dates,
  lines,
  stops,
  tripCount,
  stopTimeCount,
  findings,
}: Timetable) {
  const counts = { lineCount: lines.size, stopCount: stops.size, tripCount, stopTimeCount };
  return { id, timeZone, agencies: agencies.flatMap(({ name }) => name ?? []), dates, ...counts, findings };
}

/** A timetable's place in a network's history. Lists of releases are in order of `number`. */
export interface Release {
  number: number;
  timetable: TimetableSummary;
  /** A digest of where it came from; null for one that was handed in, as a replay does. */
  source: string | null;
  importedAtMs: number;
  /** From then on it is in force, until a later release starts. */
  startsAtMs: number;
  /** Whether earlier releases have nothing to do with it, and are never matched against again. */
  startsAfresh: boolean;
}

/** Before the first release has started, that one stands in: an early timetable is better than none. */
export const releaseInForce = (releases: readonly Release[], atMs: number): Release | undefined =>
  releases.findLast(({ startsAtMs }) => startsAtMs <= atMs) ?? releases[0];

/**
 * The release that `timetable` becomes; null if it is the latest already.
 * Throws an `InputError` for one that must not replace the timetable in force.
 */
export function nextRelease(
  releases: readonly Release[],
  timetable: TimetableSummary,
  source: string | null,
  nowMs: number,
): Release | null {
  const latest = releases.at(-1);
  if (latest?.timetable.id === timetable.id && latest.source === source) return null;
  const release = { number: (latest?.number ?? 0) + 1, timetable, source, importedAtMs: nowMs };
  const current = releaseInForce(releases, nowMs)?.timetable;
  const sharesAgency = current?.agencies.some((name) => timetable.agencies.includes(name));
  if (!current?.stopTimeCount || source === null || (source !== latest?.source && !sharesAgency)) {
    return { ...release, startsAtMs: nowMs, startsAfresh: true };
  }

  const today = localDate(toSeconds(nowMs), timetable.timeZone);
  if (timetable.stopTimeCount === 0) throw refusal('timetable-no-stop-times', 'has no stop times');
  if (isMostlySkipped(timetable) && !isMostlySkipped(current)) {
    throw refusal('timetable-mostly-skipped', 'has more bad rows than good stop times');
  }
  if (current.dates && current.dates.last >= today) {
    if (!timetable.dates) throw refusal('timetable-no-dates', 'has no day on which a trip runs');
    if (timetable.dates.last < today) throw refusal('timetable-expired', `ended on ${timetable.dates.last}`);
  }
  const firstDayMs = serviceDayStart(timetable.dates?.first ?? today, timetable.timeZone) * 1000;
  return { ...release, startsAtMs: Math.max(nowMs, firstDayMs), startsAfresh: false };
}

/** As when tables of two releases were zipped together. */
const isMostlySkipped = ({ findings, stopTimeCount }: TimetableSummary) =>
  findings.some(({ code, count }) => code === 'skipped-rows' && count > stopTimeCount);

const refusal = (code: string, fault: string) =>
  new InputError(code, `The new timetable ${fault}, so the old one stays in use.`, 'Tell the publisher if this lasts.');

/**
 * What trips are matched against, in order: the release in force, those that it lately replaced, and those that wait
 * for their dates. A feed seldom changes its trip ids at the same moment as its timetable.
 */
export function releasesInUse(all: readonly Release[], nowMs: number): Release[] {
  const releases = all.slice(
    Math.max(
      0,
      all.findLastIndex(({ startsAfresh }) => startsAfresh),
    ),
  );
  const inForce = releaseInForce(releases, nowMs);
  if (!inForce) return [];
  const recent = [inForce];
  let successor = inForce;
  for (const afterlifeMs of AFTERLIFE_MS) {
    const replaced = releases.findLast(
      ({ number, startsAtMs }) => number < successor.number && startsAtMs <= successor.startsAtMs,
    );
    if (!replaced || nowMs - successor.startsAtMs >= afterlifeMs) break;
    recent.push(replaced);
    successor = replaced;
  }
  const waiting = releases.filter(({ number }) => number > inForce.number).slice(-MAX_WAITING);
  return distinct([...recent, ...waiting.reverse()]);
}

export const coversDay = ({ dates, stopTimeCount }: TimetableSummary, serviceDate: string): boolean =>
  stopTimeCount > 0 && dates !== null && dates.first <= serviceDate && serviceDate <= dates.last;

/**
 * The releases in force at some time on a service day. The first stands for the day: the one in force at noon,
 * unless only another has that date. Later releases never change the answer for a day that is over.
 */
export function releasesOnDay(releases: readonly Release[], serviceDate: string): Release[] {
  const dayStartMs = ({ timetable }: Release) => serviceDayStart(serviceDate, timetable.timeZone) * 1000;
  const isInForce = (release: Release, atMs: number) => releaseInForce(releases, atMs) === release;
  const onDay = releases.filter((release) => {
    const fromMs = release === releases[0] ? dayStartMs(release) : Math.max(release.startsAtMs, dayStartMs(release));
    return fromMs < dayStartMs(release) + DAY * 1000 && isInForce(release, fromMs);
  });
  const rank = (release: Release) =>
    2 * Number(coversDay(release.timetable, serviceDate)) +
    Number(isInForce(release, dayStartMs(release) + 12 * HOUR * 1000));
  return distinct(onDay.sort((a, b) => rank(b) - rank(a) || b.number - a.number));
}

const distinct = (releases: Release[]) =>
  releases.filter((release) => releases.find(({ timetable }) => timetable.id === release.timetable.id) === release);
