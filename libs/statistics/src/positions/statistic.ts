import { compressedJson } from '@linepulse/codecs';
import { MINUTE } from '@linepulse/model';
import { bulkWriter, networkOf, type ShardStage, type Statistic } from '@linepulse/pipeline';
import { appendAreaMinute } from './area-minutes.ts';
import { areasOf } from './areas.ts';
import { newAreasState, sumLegs, takeAreaMinutes } from './core/area-speeds.ts';
import { asCorrection, type PackedPositions, packPositions, positionCountOf } from './core/packing.ts';
import { follow } from './core/trips/follow.ts';
import { forgetPast } from './core/trips/known-trips.ts';
import { newFollowed, newFollowingState } from './core/trips/state.ts';
import { dropOldestPositions, expirePositions } from './store/partitions.ts';
import { storePositions } from './store/write.ts';
import { appendToTrail } from './trails.ts';

export const positionWriter = bulkWriter<PackedPositions[]>({
  kind: 'positions',
  // A stored row holds a vehicle's minute.
  spanSeconds: MINUTE,
  maxBytes: 16 * 2 ** 20,
  codec: compressedJson(),
  count: (rows) => rows.reduce((sum, row) => sum + positionCountOf(row), 0),
  store: ({ db, clock }, network, loads) => storePositions(db, network, loads.flat(), clock()),
});

const tables = () => ({ ...newFollowingState(), ...newAreasState() });

/** Stored positions, trails and area speeds. They are gathered over a whole step, to write once for each vehicle. */
const inShard: ShardStage<ReturnType<typeof tables>> = {
  tables,
  journaled: Object.keys(tables()),
  begin(state, { runtime, network, feedOrder, output }) {
    const followed = newFollowed();
    let [latestTime, hasSnapshot] = [0, false];
    return {
      take(entry) {
        latestTime = entry.time;
        hasSnapshot ||= entry.type !== 'update';
        follow(state, entry.feed, entry, feedOrder, followed);
        const legs = followed.legs.splice(0);
        // Area speeds are for the live views alone, and an import has none.
        if (!output.keep) sumLegs(state, areasOf(networkOf(runtime, network)), legs);
      },
      end() {
        const { commit, keys } = output;
        const { positionsSeconds, trailsSeconds } = runtime.config.retention;
        if (positionsSeconds > 0) {
          const corrections = packPositions(followed.corrected).map(asCorrection);
          positionWriter.send(output, latestTime, packPositions(followed.positions).concat(corrections));
        }
        if (trailsSeconds > 0) for (const update of followed.trails) appendToTrail(commit, keys, update, trailsSeconds);
        // Updates come many times a second, and the snapshots between them are often enough.
        if (hasSnapshot) for (const minute of takeAreaMinutes(state)) appendAreaMinute(commit, keys, minute);
      },
    };
  },
  forget: (state, feed) => forgetPast(state.journeyTrips, feed, Number.POSITIVE_INFINITY),
};

export const POSITIONS: Statistic = {
  name: 'positions',
  inShard,
  writer: positionWriter,
  history: [
    {
      retention: 'positionsSeconds',
      deleteSome: expirePositions,
      underCap: { table: 'settled_positions', oldest: 'the oldest hour of positions', dropOldest: dropOldestPositions },
    },
  ],
};
