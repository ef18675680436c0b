/** The way from feeds to settled visits and delay windows, through the pure cores. */

import type { RawMessage } from '@linepulse/formats/hfp';
import { MINUTE, type Publication } from '@linepulse/model';
import type { Visit } from '@linepulse/observing';
import { newSamplerState, sample } from '@linepulse/statistics/windows';
import type { Timetable } from '@linepulse/timetable';
import { Observer } from '../testing/observer.ts';

const WINDOW_SECONDS = 5 * MINUTE;

export type Input = { feed: string; body: Uint8Array } | { feed: string; messages: RawMessage[] };

export interface Outcome {
  /** Those made: a skipped stop is left out. */
  visits: Visit[];
  /** The delay samples in each window in which there was a snapshot, by its start. */
  samples: Map<number, number>;
}

class SamplingObserver extends Observer {
  readonly samples = new Map<number, number>();
  readonly #sampler = newSamplerState();

  override publish(publication: Publication, feed = 'feed'): void {
    super.publish(publication, feed);
    const { closed, open } = sample(this.#sampler, feed, publication, WINDOW_SECONDS);
    for (const { start, runs } of [closed ?? [], open ?? []].flat()) {
      this.samples.set(
        start,
        runs.reduce(
          (sum, [, , , , count, kind]) => sum + (kind === 'withdrawn' ? 0 : count),
          this.samples.get(start) ?? 0,
        ),
      );
    }
  }
}

export function follow(timetable: Timetable, inputs: Iterable<Input>): Outcome {
  const observer = new SamplingObserver(timetable);
  for (const input of inputs) {
    if ('body' in input) observer.poll(input.body, input.feed);
    else observer.hear(input.messages, input.feed);
  }
  return { visits: observer.end().visits.filter(({ skipped }) => !skipped), samples: observer.samples };
}
