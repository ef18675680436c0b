-- Visits and positions now wait in Redis alone.

-- Only code can merge the visits that were waiting. It drops this table when it has.
DO $$ BEGIN
  LOCK TABLE arriving_visits, arriving_positions;
  IF EXISTS (SELECT FROM arriving_visits) THEN ALTER TABLE arriving_visits RENAME TO visits_of_format_9;
  ELSE DROP TABLE arriving_visits;
  END IF;
END $$;

CREATE SEQUENCE position_ids OWNED BY settled_positions.id;
SELECT setval('position_ids', nextval(pg_get_serial_sequence('arriving_positions', 'id')));

DO $$ DECLARE start bigint; BEGIN
  FOR start IN SELECT DISTINCT floor(extract(epoch FROM written_at) / 3600) * 3600 FROM arriving_positions LOOP
    EXECUTE format(
      'CREATE TABLE IF NOT EXISTS %I PARTITION OF settled_positions FOR VALUES FROM (%L) TO (%L)',
      'settled_positions_' || start, to_timestamp(start), to_timestamp(start + 3600)
    );
  END LOOP;
END $$;

INSERT INTO settled_positions
SELECT min(id), minute, max(written_at), bit_or(seconds), network, feed, vehicle, line, trip_key, string_agg(fixes, '')
FROM arriving_positions GROUP BY network, minute, feed, vehicle, line, trip_key;

-- A fix only ever gains fields at its end, so its length says which it has. Adding this column rewrites no row.
ALTER TABLE settled_positions ADD fix_bytes smallint NOT NULL DEFAULT 15;

CREATE OR REPLACE VIEW positions AS
SELECT id * 60 + get_byte(fixes, at) AS id, network, feed, vehicle, line, trip_key, minute,
  minute + get_byte(fixes, at) * interval '1 second' AS time,
  linepulse_int32(fixes, at + 1) / 1e7::float8 AS lat,
  linepulse_int32(fixes, at + 5) / 1e7::float8 AS lon,
  nullif(linepulse_int16(fixes, at + 9), -32768) / 100::float8 AS speed,
  nullif(linepulse_int16(fixes, at + 11), -32768) / 10::float8 AS bearing,
  nullif(linepulse_int16(fixes, at + 13), -32768) AS delay,
  CASE WHEN fix_bytes > 15 THEN (ARRAY[
    'EMPTY', 'MANY_SEATS_AVAILABLE', 'FEW_SEATS_AVAILABLE', 'STANDING_ROOM_ONLY', 'CRUSHED_STANDING_ROOM_ONLY', 'FULL',
    'NOT_ACCEPTING_PASSENGERS', 'NO_DATA_AVAILABLE', 'NOT_BOARDABLE'
  ])[get_byte(fixes, at + 15) + 1] END AS occupancy,
  CASE WHEN fix_bytes > 16 THEN nullif(linepulse_int16(fixes, at + 16), -32768) END AS occupancy_percent
FROM settled_positions, generate_series(0, length(fixes) - 1, fix_bytes::integer) AS at;

DROP VIEW packed_positions;
DROP TABLE arriving_positions;
