-- The trips that a feed's window counted, as hashes, where a network has several feeds. A feed whose samples come after
-- the others' have left Redis must not count them again. If that feed was still expected, the samples are kept too, so
-- that it can take the trips which are its own.
CREATE TABLE window_trips (
  span_id bigint PRIMARY KEY REFERENCES window_spans ON DELETE CASCADE,
  trips float8[] NOT NULL,
  samples bytea
);
