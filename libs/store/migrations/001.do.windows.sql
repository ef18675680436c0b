-- One row for each feed and span of time.
CREATE TABLE window_spans (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  network text NOT NULL,
  feed text NOT NULL,
  start timestamptz NOT NULL,
  seconds integer NOT NULL,
  snapshots integer NOT NULL,
  written_at timestamptz NOT NULL,
  UNIQUE (network, start, feed)
);

-- A span's histograms. A country has 30,000 stations in every window, so they are packed a few hundred to a row:
-- an id lies in the bucket given by its hash modulo bucket_count.
CREATE TABLE window_cells (
  span_id bigint NOT NULL REFERENCES window_spans ON DELETE CASCADE,
  dimension text NOT NULL,
  bucket integer NOT NULL,
  bucket_count integer NOT NULL,
  -- [[id, [delay, count, delay, count, ...]], ...]
  cells json NOT NULL,
  PRIMARY KEY (span_id, dimension, bucket)
);
