-- The trips that a feed's window counted, as hashes, where a network has several feeds. A feed whose samples come after
-- the others' have left Redis must not count them again.
CREATE TABLE window_trips (
  span_id bigint PRIMARY KEY REFERENCES window_spans ON DELETE CASCADE,
  trips float8[] NOT NULL
);
