/** The levels of a topic. One of a vehicle out of service ends after the vehicle. */
export interface Topic {
  journeyType: string;
  temporalType: string;
  /** Null in version 1, where only the body names it. */
  event: string | null;
  /** Such as `bus` or `ferry`. */
  mode: string;
  /** Operator and vehicle as written, such as `0018/00423`: a vehicle's number alone repeats across operators. */
  vehicleId: string;
  route: string | null;
  direction: string | null;
  headsign: string | null;
  start: string | null;
  nextStop: string | null;
}

// The headsign runs up to the start time, so that a slash in it shifts nothing.
const TOPIC =
  /^\/?hfp\/(?:v1\/([^/]+)\/([^/]+)|v2\/([^/]+)\/([^/]+)\/([^/]+))\/([^/]*)\/([^/]+\/[^/]+)(?:\/([^/]*)\/([^/]*)\/(.*?)\/(\d\d?:\d\d)(?:\/([^/]*))?)?/;

export function parseTopic(topic: string): Topic | null {
  const levels = TOPIC.exec(topic);
  if (!levels) return null;
  return {
    journeyType: levels[1] ?? levels[3] ?? '',
    temporalType: levels[2] ?? levels[4] ?? '',
    event: levels[5]?.toUpperCase() ?? null,
    mode: levels[6] ?? '',
    vehicleId: levels[7] ?? '',
    route: levels[8] || null,
    direction: levels[9] || null,
    headsign: levels[10] || null,
    start: levels[11] || null,
    nextStop: levels[12] && levels[12] !== 'null' ? levels[12] : null,
  };
}
