/** The ETA Accuracy Benchmark, counted sample by sample from the bodies. It shares no code with the statistic. */
import type { Visit } from '@linepulse/observing';
import bindings from 'gtfs-realtime-bindings';

const { FeedMessage } = bindings.transit_realtime;

const BUCKETS = [
  ['0-3', 0, 180, -30, 90],
  ['3-6', 180, 360, -60, 150],
  ['6-10', 360, 600, -60, 210],
  ['10-15', 600, 900, -90, 270],
] as const;

export interface Sample {
  tripId: string;
  sequence: number;
  time: number;
  predicted: number;
  hasVehicle: boolean;
}

/** Of a feed that gives a time for every call that it predicts. */
export function samplesIn(bodies: Iterable<Uint8Array>): Sample[] {
  const samples: Sample[] = [];
  const minutes = new Set<number>();
  for (const body of bodies) {
    const { header, entity } = FeedMessage.decode(body);
    const time = Number(header.timestamp);
    if (minutes.has(Math.floor(time / 60))) continue;
    minutes.add(Math.floor(time / 60));
    for (const { trip, vehicle, stopTimeUpdate } of entity.flatMap(({ tripUpdate }) => tripUpdate ?? [])) {
      for (const { stopSequence, arrival, departure } of stopTimeUpdate ?? []) {
        const predicted = Number((arrival ?? departure)?.time ?? 0);
        if (predicted <= time || predicted > time + 45 * 60) continue;
        samples.push({
          tripId: trip.tripId ?? '',
          sequence: stopSequence ?? 0,
          time,
          predicted,
          hasVehicle: !!vehicle,
        });
      }
    }
  }
  return samples;
}

export function naiveAccuracy(samples: Sample[], visits: Visit[]) {
  const byCall = new Map(visits.map((visit) => [`${visit.tripId} ${visit.sequence}`, visit]));
  const judged = samples.map((sample) => {
    const visit = byCall.get(`${sample.tripId} ${sample.sequence}`);
    if (!visit || visit.source === 'prediction') return { ...sample, actual: null };
    const isBrief = (visit.plannedDeparture ?? 0) - (visit.plannedArrival ?? 0) <= 60;
    return { ...sample, actual: visit.actualArrival ?? (visit.isFirst || isBrief ? visit.actualDeparture : null) };
  });
  const unscored = judged.filter(({ actual }) => actual === null);
  const buckets = BUCKETS.map(([bucket, from, to, earliest, latest]) => {
    const errors = judged.flatMap(({ time, predicted, actual }) =>
      actual !== null && actual - time >= from && actual - time < to ? actual - predicted : [],
    );
    return {
      bucket,
      samples: errors.length,
      accurate: errors.filter((error) => error >= earliest && error <= latest).length,
      early: errors.filter((error) => error < earliest).length,
      late: errors.filter((error) => error > latest).length,
      unscored: unscored.filter(({ time, predicted }) => predicted - time >= from && predicted - time < to).length,
    };
  });
  const share = buckets.reduce((sum, { accurate, samples }) => sum + accurate / samples, 0) / buckets.length;
  return { buckets, overall: { bucket: 'overall', share: Math.round(share * 1e4) / 1e4, unscored: unscored.length } };
}
