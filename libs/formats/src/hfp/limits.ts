/** A real message is about 450 characters, topic included. */
export const HFP_LIMITS = {
  topicLength: 1_024,
  bodyLength: 8_192,
  /** One id or name in a body. */
  textLength: 128,
  /** Vehicles that all lead by up to this show a difference of clocks, which may be this machine's. */
  leadSeconds: 15 * 60,
  batchMessages: 5_000,
} as const;
