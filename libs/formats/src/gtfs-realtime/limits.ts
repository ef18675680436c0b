const MEGABYTE = 1024 * 1024;

/** Each is several times what the largest national feeds need. */
export const FEED_LIMITS = {
  /** As sent, and again once unpacked. */
  bodyBytes: 256 * MEGABYTE,
  /** Lower, because JSON is parsed whole and takes many times its size in memory. */
  jsonBytes: 128 * MEGABYTE,
  jsonObjects: 3_000_000,
  jsonValues: 10_000_000,
  entities: 500_000,
  stopUpdates: 10_000_000,
  /** The selectors, periods, translations and other fields of all alerts in protobuf. */
  alertFields: 1_000_000,
  /** One trip update, position or alert, in protobuf. */
  entityBytes: 4 * MEGABYTE,
  idLength: 512,
} as const;

export const megabytes = (bytes: number): string => `${bytes / MEGABYTE} MB`;
