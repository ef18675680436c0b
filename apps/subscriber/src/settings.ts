export const DEFAULT_SETTINGS = {
  /** How long messages gather in the socket after a lull. */
  gatherMs: 50,
  batchEveryMs: 250,
  /** How often a feed with no messages tells its differ that time is passing. */
  tickEveryMs: 5_000,
  /** For each feed: about five minutes of Helsinki's peak. */
  maxBufferBytes: 256 * 2 ** 20,
  leaseRoundMs: 1_000,
  /** A replica keeps a topic that it has handed over for this long, so that the next one has time to connect. */
  handoverMs: 3_000,
  /** While the broker cannot be reached, so as to be back within a second of it. */
  reconnectMs: 500,
  /** Each of these doubles while the trouble lasts: a broker that turns us away, and one that is silent. */
  firstRetryMs: 1_000,
  firstSilenceMs: 30_000,
};

export type Settings = typeof DEFAULT_SETTINGS;
