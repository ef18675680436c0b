-- How each feed did in each hour of snapshot time.
CREATE TABLE feed_quality (
  network text NOT NULL,
  start timestamptz NOT NULL,
  feed text NOT NULL,
  messages integer NOT NULL,
  hour json NOT NULL,
  written_at timestamptz NOT NULL,
  PRIMARY KEY (network, start, feed)
);
CREATE INDEX feed_quality_by_age ON feed_quality (written_at);
