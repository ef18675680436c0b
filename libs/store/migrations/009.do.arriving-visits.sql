-- What the shards have seen and that is not yet merged into observed_trips, feed_watches and feed_lines.
CREATE TABLE arriving_visits (
  network text NOT NULL,
  id bigint GENERATED ALWAYS AS IDENTITY,
  written_at timestamptz NOT NULL,
  -- How many sightings and watches it holds.
  size integer NOT NULL,
  -- Deflated JSON, as packVisitNews writes it.
  news bytea NOT NULL,
  PRIMARY KEY (network, id)
);

ALTER TABLE arriving_visits ALTER news SET STORAGE EXTERNAL;
