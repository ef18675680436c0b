-- One row for each feed and span of time: a window, or the roll-up of an hour or of a local day.
CREATE TABLE window_spans (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  network text NOT NULL,
  feed text NOT NULL,
  tier text NOT NULL CHECK (tier IN ('window', 'hour', 'day')),
  start timestamptz NOT NULL,
  seconds integer NOT NULL,
  snapshots integer NOT NULL,
  -- Of a window: the snapshots of the feeds listed before this one, which take the trips that they share with it.
  snapshots_ahead integer NOT NULL DEFAULT 0,
  -- A roll-up is stale from when a window in it is stored until it is made again. Readers use its parts meanwhile.
  stale boolean NOT NULL,
  -- Goes up whenever a roll-up turns stale or is begun, and fences whoever was making it.
  revision integer NOT NULL DEFAULT 0,
  written_at timestamptz NOT NULL,
  UNIQUE (network, start, tier, feed)
);
CREATE INDEX window_spans_by_age ON window_spans (tier, written_at);
CREATE INDEX window_spans_stale ON window_spans (network, feed) WHERE stale;

-- A span's histograms. A country has 30,000 stations in every window, so they are packed a few hundred to a row:
-- an id lies in the bucket given by its hash modulo bucket_count, which is a power of two.
CREATE TABLE window_cells (
  span_id bigint NOT NULL REFERENCES window_spans ON DELETE CASCADE,
  dimension text NOT NULL,
  bucket integer NOT NULL,
  bucket_count integer NOT NULL,
  -- [[id, [delay, count, delay, count, ...]], ...]
  cells json NOT NULL,
  PRIMARY KEY (span_id, dimension, bucket)
);
