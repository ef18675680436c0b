import type { NetworkConfig } from '@linepulse/config';
import { isoTime, MINUTE, toSeconds } from '@linepulse/model';
import type { FeedHealth } from '@linepulse/pipeline';
import { type LineChange, STOPPED_AFTER_SECONDS } from './lines.ts';

const MAX_TEXT_LENGTH = 1_000;

export interface WebhookEvent {
  type: string;
  /** In plain text. */
  sentence: string;
  data: Record<string, string | number | null>;
}

export function feedEvent({ id, state, summary, problems }: FeedHealth): WebhookEvent {
  const problem = state === 'ok' ? undefined : problems[0];
  return {
    type: problem ? 'feed.failed' : 'feed.recovered',
    sentence: problem ? `The feed ${id} has failed. ${summary}` : `The feed ${id} has recovered.`,
    data: {
      feed: id,
      state,
      summary,
      code: problem?.code ?? null,
      cause: problem?.cause ?? null,
      since: problem?.sinceMs ? isoTime(toSeconds(problem.sinceMs)) : null,
    },
  };
}

export function lineEvent(
  { kind, line, window }: LineChange,
  lineName: string | null,
  limitSeconds: number,
): WebhookEvent {
  const medianDelay = window.medians.get(line) ?? null;
  const median = `Its median delay is ${Number(((medianDelay ?? 0) / MINUTE).toFixed(1))} min.`;
  const what = {
    behind: `has fallen behind. ${median}`,
    recovered: `has recovered. ${median}`,
    stopped: `was behind, and has given no delay for ${STOPPED_AFTER_SECONDS / MINUTE} min.`,
  };
  return {
    type: `line.${kind}`,
    sentence: `Line ${lineName ?? line} ${what[kind]}`,
    data: {
      line,
      lineName,
      medianDelay,
      limit: limitSeconds,
      windowStart: isoTime(window.start),
      windowEnd: isoTime(window.start + window.seconds),
    },
  };
}

/** Chat services read markup, mentions and links in `text`. An invisible word joiner breaks those that have no escape. */
const forChat = (text: string): string =>
  text
    .replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, ' ')
    .replace(/[@*_~`\]]|:(?=\S)|\.(?=\p{L})/gu, '$&\u2060')
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;');

/** The JSON that is signed and sent. Secrets go before a text is cut or escaped, which would disguise them. */
export function bodyOf(
  event: WebhookEvent,
  network: NetworkConfig,
  nowMs: number,
  redact: (text: string) => string,
): string {
  const clean = (text: string) => [...redact(text)].slice(0, MAX_TEXT_LENGTH).join('');
  const fields = Object.entries(event.data).map(([name, value]) => [
    name,
    typeof value === 'string' ? clean(value) : value,
  ]);
  const label = `${network.name ?? network.id}${network.origin === 'live' ? '' : ` (${network.origin})`}`;
  return JSON.stringify({
    type: event.type,
    timestamp: isoTime(toSeconds(nowMs)),
    data: { network: network.id, origin: network.origin, ...Object.fromEntries(fields) },
    text: forChat(clean(`${label}: ${event.sentence}`)),
    mrkdwn: false,
  });
}
