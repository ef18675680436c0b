export const STREAM_LIMITS = {
  /** In one process. */
  clients: 5_000,
  /** How many messages may wait for one client. Clients share them, so this also bounds their memory. */
  backlogMessages: 100_000,
  /** How long a client may take nothing while there is something to send. */
  stallMs: 30_000,
  keepAliveMs: 15_000,
};

export type StreamLimits = typeof STREAM_LIMITS;
