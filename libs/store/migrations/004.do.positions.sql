-- A row holds what one vehicle reported on one trip in one minute, at 15 bytes a position; the view `positions`
-- shows the layout. New positions wait in `arriving_positions`, a few to a row, until their minute is over: rewriting
-- a packed row every few seconds would leave eleven dead copies of it.
CREATE TABLE arriving_positions (
  id bigint GENERATED ALWAYS AS IDENTITY,
  minute timestamptz NOT NULL,
  written_at timestamptz NOT NULL,
  -- One bit for each second of the minute that the row has a position for.
  seconds bigint NOT NULL,
  network text NOT NULL,
  feed text NOT NULL,
  vehicle text NOT NULL,
  line text,
  trip_key text,
  fixes bytea NOT NULL
);
CREATE INDEX ON arriving_positions (network, minute);

-- One partition for each hour of writing, not of driving: a recording may be years old, and is kept as long as the rest.
CREATE TABLE settled_positions (LIKE arriving_positions) PARTITION BY RANGE (written_at);
CREATE INDEX ON settled_positions (network, minute);

CREATE VIEW packed_positions AS SELECT * FROM settled_positions UNION ALL SELECT * FROM arriving_positions;

CREATE FUNCTION linepulse_int16(bytes bytea, at integer) RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS 'SELECT (get_byte(bytes, at) << 24 | (get_byte(bytes, at + 1) << 16)) >> 16';

CREATE FUNCTION linepulse_int32(bytes bytea, at integer) RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE
AS 'SELECT get_byte(bytes, at) << 24 | (get_byte(bytes, at + 1) << 16) | (get_byte(bytes, at + 2) << 8) | get_byte(bytes, at + 3)';

-- One row for each position.
CREATE VIEW positions AS
SELECT id * 60 + get_byte(fixes, at) AS id, network, feed, vehicle, line, trip_key, minute,
  minute + get_byte(fixes, at) * interval '1 second' AS time,
  linepulse_int32(fixes, at + 1) / 1e7::float8 AS lat,
  linepulse_int32(fixes, at + 5) / 1e7::float8 AS lon,
  nullif(linepulse_int16(fixes, at + 9), -32768) / 100::float8 AS speed,
  nullif(linepulse_int16(fixes, at + 11), -32768) / 10::float8 AS bearing,
  nullif(linepulse_int16(fixes, at + 13), -32768) AS delay
FROM packed_positions, generate_series(0, length(fixes) - 1, 15) AS at;
