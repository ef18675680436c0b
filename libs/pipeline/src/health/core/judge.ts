import { at, sentenceOf } from '@linepulse/base';
import { addDays, isoDate, localDate, serviceDayStart, toSeconds } from '@linepulse/model';
import type { FeedFacts, HealthFacts } from './facts.ts';
import { kindsExpected, sourceProblem } from './feed-problems.ts';
import { type Gap, gapOf } from './gaps.ts';
import { explanationOf, type FeedState, type Problem, UNHEALTHY_STATES } from './problem.ts';

/** Far longer than a step takes, and short enough that a stage which has stopped shows within two minutes. */
const LONGEST_WAIT_MS = 75_000;
/** One lost message is a warning. Several in a short time mean that data keeps being lost. */
const SET_ASIDE = { shownMs: 3_600_000, faultCount: 3, faultWithinMs: 300_000 };
export const GAPS_SHOWN = 50;
const MISFIT_CODES = ['timetable-matches-nothing', 'timetable-stop-ids', 'timetable-time-zone'];

export interface FeedHealth {
  id: string;
  state: FeedState;
  /** The state in words, with what to do about it. */
  summary: string;
  /** Its own and its network's, the gravest first. */
  problems: Problem[];
  /** The latest that have ended, newest first. One that lasts is a problem. */
  gaps: Gap[];
}

export interface Health {
  /** Whether usable, fresh data of every feed is reaching the database, or is only just starting to. */
  healthy: boolean;
  problems: Problem[];
  feeds: FeedHealth[];
}

const ofInstallation = { cause: 'installation', feed: null } as const;

function setAsideProblems({ setAside, nowMs }: HealthFacts): Problem[] {
  const recent = setAside.filter(({ atMs }) => nowMs - atMs < SET_ASIDE.shownMs);
  return [...new Set(recent.map(({ feed }) => feed))].map((feed) => {
    const own = recent.filter((message) => message.feed === feed);
    const goesOn = own.filter(({ atMs }) => nowMs - atMs < SET_ASIDE.faultWithinMs).length >= SET_ASIDE.faultCount;
    const what = own.length === 1 ? 'A message was' : 'Messages were';
    const message = `${what} set aside, because Linepulse failed on reading: ${at(own, 0).detail}`;
    const advice = 'This is a bug, so please report it. `linepulse dead-letters` lists them.';
    const sinceMs = at(own, own.length - 1).atMs;
    return { ...ofInstallation, feed, code: 'set-aside', message, advice, state: goesOn ? 'degraded' : null, sinceMs };
  });
}

function pipelineProblems(facts: HealthFacts): Problem[] {
  const { nowMs, services, feeds, archiveStoppedBecause } = facts;
  const problems = [...services.map((fault): Problem => ({ ...fault, ...ofInstallation })), ...setAsideProblems(facts)];
  if (archiveStoppedBecause) {
    const message = `Nothing is being archived: ${archiveStoppedBecause}`;
    const advice = 'Check the archiver and its disk.';
    problems.push({ ...ofInstallation, code: 'archive-stopped', message, advice, state: null, sinceMs: null });
  }
  // What then piles up is a consequence, and would point away from the cause.
  if (services.some(({ state }) => state === 'blocked')) return problems;

  function checkWait(sinceMs: number | null, stage: string, what: string, role: string, feed: string | null = null) {
    if (sinceMs === null || nowMs - sinceMs < LONGEST_WAIT_MS) return;
    const message = `${what} have waited ${toSeconds(nowMs - sinceMs)} s for the ${stage}.`;
    const advice = `Check that ${role} is running, and its log. If it is only busy, start another.`;
    problems.push({ ...ofInstallation, feed, code: `${stage}-behind`, message, advice, state: 'blocked', sinceMs });
  }
  for (const { id, unreadSinceMs } of feeds) checkWait(unreadSinceMs, 'differ', 'Snapshots', 'a differ', id);
  checkWait(facts.unaggregatedSinceMs, 'aggregator', 'Changes', 'an aggregator');
  checkWait(facts.unwrittenSinceMs, 'writer', 'Rows for the database', 'an aggregator');
  return problems;
}

function timetableProblems({ timetable, feeds, nowMs, isLive }: HealthFacts): Problem[] {
  if (!timetable) return [];
  const { error, inForce } = timetable;
  const ofTimetable = { cause: 'timetable', feed: null, state: 'degraded' } as const;
  const problems: Problem[] = [];
  if (error) {
    const outcome = inForce ? 'the last one stays in use' : 'feeds are read without it';
    const message = `The timetable could not be imported, so ${outcome}. ${error.message}`;
    const state = inForce ? null : 'degraded';
    problems.push({
      ...ofTimetable,
      code: 'timetable-failed',
      message,
      advice: error.advice,
      state,
      sinceMs: error.atMs,
    });
  }
  const time = isLive ? toSeconds(nowMs) : Math.max(0, ...feeds.map(({ source }) => source.snapshotTime ?? 0));
  if (inForce?.dates && time > 0) {
    const { timeZone, dates } = inForce;
    const today = localDate(time, timeZone);
    const hasEnded = today > dates.last;
    if (hasEnded || today < dates.first) {
      const code = hasEnded ? 'timetable-expired' : 'timetable-not-begun';
      const when = hasEnded ? `ended on ${isoDate(dates.last)}` : `begins on ${isoDate(dates.first)}`;
      const message = `The timetable ${when}, so today has no punctuality.`;
      const advice = "Point `gtfs` at the publisher's current timetable.";
      const sinceMs = hasEnded ? serviceDayStart(addDays(dates.last, 1), timeZone) * 1000 : null;
      return [...problems, { ...ofTimetable, code, message, advice, sinceMs }];
    }
  }
  for (const { id, source } of feeds) {
    const misfit = source.findings?.find(({ code }) => MISFIT_CODES.includes(code));
    const sinceMs = misfit && source.flow?.foundSinceMs[misfit.code];
    if (misfit) problems.push({ ...ofTimetable, ...explanationOf(misfit), feed: id, sinceMs: sinceMs ?? null });
  }
  return problems;
}

function gapsOf({ id, gaps }: FeedFacts, { setAside }: HealthFacts): Gap[] {
  const own = setAside.filter(({ feed }) => (feed ?? id) === id).map(({ atMs }) => gapOf('set-aside', atMs, atMs));
  return [...gaps, ...own].sort((a, b) => b.sinceMs - a.sinceMs).slice(0, GAPS_SHOWN);
}

function healthOfFeed(feed: FeedFacts, all: Problem[], facts: HealthFacts): FeedHealth {
  const { id, source } = feed;
  const kinds = kindsExpected(feed, facts);
  const concerns = (problem: Problem) =>
    (problem.feed ?? id) === id && (problem.cause !== 'timetable' || kinds.length > 0);
  const problems = all.filter(concerns);
  const said = (state: FeedState, summary: string) => ({ id, state, summary, problems, gaps: gapsOf(feed, facts) });
  const [gravest] = problems;
  if (gravest?.state) return said(gravest.state, sentenceOf(gravest));
  if (source.heldBodies)
    return said('starting', 'Data is arriving, and is kept until the timetable has been imported.');
  if (source.acceptedAtMs === undefined) return said('starting', 'Waiting for the first data.');
  const isEmpty = kinds.length > 0 && kinds.every((kind) => source.content?.[kind].count === 0);
  return said('ok', isEmpty ? 'The feed answers, and has nothing under way.' : 'Data is arriving.');
}

const rankOf = ({ state }: Problem): number => (state ? UNHEALTHY_STATES.indexOf(state) : UNHEALTHY_STATES.length);

/** The one judgement of a network's health. Everything that shows health shows this. */
export function judgeHealth(facts: HealthFacts): Health {
  // Sources that cannot store anything look idle, whatever their feeds do.
  const areSourcesHeldUp = facts.services.some(({ code }) => /^(redis-|poll-queue|disk-full)/.test(code));
  const ofSources = areSourcesHeldUp ? [] : facts.feeds.flatMap((feed) => sourceProblem(feed, facts) ?? []);
  const problems = [...ofSources, ...pipelineProblems(facts), ...timetableProblems(facts)];
  problems.sort((a, b) => rankOf(a) - rankOf(b));
  const feeds = facts.feeds.map((feed) => healthOfFeed(feed, problems, facts));
  return { healthy: problems.every(({ state }) => state === null), problems, feeds };
}
