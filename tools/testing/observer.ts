import { getOrCreate } from '@linepulse/base';
import { diffMessage, type EndMessage, type FeedMessage, type FeedState, newFeedState } from '@linepulse/formats';
import { openFeed, readSnapshot } from '@linepulse/formats/gtfs-realtime';
import { HfpReader, type RawMessage } from '@linepulse/formats/hfp';
import type { Publication, Snapshot } from '@linepulse/model';
import { newObserverState, observe, settleTrips, type TripRecord, type Visit, visitsOf } from '@linepulse/observing';
import type { Timetable } from '@linepulse/timetable';

const OPTIONS = { heartbeatSeconds: 60, evictAfterPolls: 30 };

/** The pure cores from a feed's body to its visits, with no Redis or database between them. */
export class Observer {
  readonly state = newObserverState();
  readonly records: TripRecord[] = [];
  readonly #differs = new Map<string, FeedState>();
  readonly #hfp = new HfpReader();

  constructor(private readonly timetable?: Timetable) {}

  /** Takes a GTFS-Realtime body that has a header time. */
  poll(body: Uint8Array, feed = 'feed'): void {
    const opened = openFeed(body);
    this.take(readSnapshot(opened, opened.headerTime ?? 0, this.#timetables).snapshot, feed);
  }

  /** Takes HFP messages as one batch. */
  hear(messages: RawMessage[], feed = 'feed'): void {
    const batch = this.#hfp.read(messages, this.#timetables);
    this.#diff({ type: 'hfp', batch }, feed);
  }

  take(snapshot: Snapshot, feed = 'feed'): void {
    this.#diff({ type: 'snapshot', snapshot }, feed);
  }

  #diff(message: FeedMessage | EndMessage, feed: string): void {
    const options = { ...OPTIONS, timetables: this.#timetables };
    for (const { publication } of diffMessage(this.differ(feed), message, options)) this.publish(publication, feed);
  }

  publish(publication: Publication, feed = 'feed'): void {
    const inUse = this.#timetables;
    const around = { inUse, byId: new Map(inUse.map((one) => [one.id, one])), timeZone: inUse[0]?.timeZone ?? 'UTC' };
    for (const record of observe(this.state, feed, publication, around)) this.records.push(record);
  }

  differ(feed: string): FeedState {
    return getOrCreate(this.#differs, feed, newFeedState);
  }

  /** Ends every feed, as a replay does. */
  end(): this {
    for (const feed of this.#differs.keys()) this.#diff({ type: 'end', time: 0, retire: false }, feed);
    return this;
  }

  get trips(): TripRecord[] {
    return settleTrips(this.records).map(({ trip }) => trip);
  }

  get visits(): Visit[] {
    return this.trips.flatMap(visitsOf);
  }

  get #timetables(): Timetable[] {
    return this.timetable ? [this.timetable] : [];
  }
}
