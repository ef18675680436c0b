import { DEFAULT_STANDARD, type Standard, type StretchKind } from '@linepulse/history';
import type { HistoryOptions } from '../history/options.ts';
import { usageError } from '../options.ts';

export type TopicName = 'punctuality' | 'headways' | 'running-times' | 'trips-not-run' | 'crowding' | 'accuracy';

export interface ReportOptions extends HistoryOptions {
  about: TopicName;
  format: 'table' | 'csv' | 'html';
  json?: boolean;
  compare?: string;
  by?: string[];
  agency?: string[];
  direction?: number;
  station?: string[];
  hour?: string;
  dayKind?: string[];
  early?: number;
  late?: number;
  stops?: Standard['stops'];
  between?: StretchKind;
  percentile?: string;
  bands?: string;
  reason?: string;
  feed?: string[];
}

export const standardOf = ({ early, late, stops }: ReportOptions): Standard => ({
  earlySeconds: early ?? DEFAULT_STANDARD.earlySeconds,
  lateSeconds: late ?? DEFAULT_STANDARD.lateSeconds,
  stops: stops ?? DEFAULT_STANDARD.stops,
});

/** Words from a list, in any case, with commas or spaces between them. `day-kind` is `dayKind`. */
export function wordsNamed<Word extends string>(option: string, typed: string[], known: readonly Word[]): Word[] {
  const words = typed.flatMap((text) => text.split(/[\s,]+/)).filter(Boolean);
  const found = words.map((word) => {
    const match = known.find((each) => each.toLowerCase() === word.toLowerCase().replace(/[-_]/g, ''));
    if (match) return match;
    const names = known.map((each) => each.replace('dayKind', 'day-kind'));
    throw usageError(`${option} does not know "${word}".`, `Give ${names.slice(0, -1).join(', ')} or ${names.at(-1)}.`);
  });
  return [...new Set(found)];
}

/** @param read gives undefined for text that it does not understand */
export function optionValue<Value>(
  option: string,
  typed: string | undefined,
  expected: string,
  read: (typed: string) => Value | undefined,
): Value | undefined {
  const value = typed === undefined ? undefined : read(typed);
  if (typed !== undefined && value === undefined)
    throw usageError(`${option} cannot be "${typed}".`, `Give ${expected}.`);
  return value;
}
