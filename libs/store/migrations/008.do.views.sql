-- The views that docs/exports.md promises to keep. Columns may be added, and none is renamed or removed.

-- As in the API, each feed weighs one over its snapshots, and percentiles are nearest-rank.
CREATE VIEW delay_windows AS
SELECT network, tier, start, max(seconds) AS seconds, dimension, id,
  sum(samples) AS count,
  sum(weight * delay) / sum(weight) AS mean,
  min(delay) FILTER (WHERE share >= 0.5 - 1e-12) AS p50,
  min(delay) FILTER (WHERE share >= 0.9 - 1e-12) AS p90,
  min(delay) AS min,
  max(delay) AS max
FROM (
  SELECT *, sum(weight) OVER (histogram ORDER BY delay) / sum(weight) OVER histogram AS share
  FROM (
    SELECT network, tier, start, seconds, dimension, cell ->> 0 AS id,
      pairs[place] AS delay, pairs[place + 1] AS samples, pairs[place + 1]::float8 / snapshots AS weight
    FROM window_spans span JOIN window_cells ON span_id = span.id,
      -- PostgreSQL's text has no NUL and no lone surrogate, and one id with either would fail the whole query.
      json_array_elements(regexp_replace(cells::text, '\\u(0000|d[89a-f]..)', '\\ufffd', 'g')::json) AS cell,
      LATERAL (SELECT translate(cell ->> 1, '[]', '{}')::integer[] AS pairs OFFSET 0) packed,
      generate_series(1, cardinality(pairs), 2) AS place
    WHERE NOT EXISTS (
      SELECT FROM window_spans other
      WHERE other.stale AND (other.network, other.start, other.tier) = (span.network, span.start, span.tier)
    )
  ) weighed
  WINDOW histogram AS (PARTITION BY network, tier, start, dimension, id)
) ranked
GROUP BY network, tier, start, dimension, id;

CREATE VIEW stop_visits AS
SELECT network, service_date, trip_key, trip_id, line, direction, position, stop, station, sequence,
  planned_arrival, planned_departure, actual_arrival, actual_departure,
  extract(epoch FROM CASE
    WHEN is_first THEN actual_departure - planned_departure
    WHEN is_last THEN coalesce(actual_arrival - planned_arrival, actual_departure - planned_departure)
    ELSE coalesce(actual_departure - planned_departure, actual_arrival - planned_arrival)
  END)::integer AS delay,
  source, timing, is_first, is_last, skipped, vehicle_id
FROM observed_visits;

CREATE VIEW trips AS
SELECT network, service_date, trip_key, trip_id, start_time, line, direction, status, added, vehicle_ids,
  to_timestamp(first_seen) AS first_seen,
  made.visits,
  to_timestamp(first_seen + made.first) AS first_visit,
  to_timestamp(first_seen + made.last) AS last_visit
FROM observed_trips,
  LATERAL (
    SELECT count(coalesce(arrival, departure))::integer AS visits,
      min(coalesce(departure, arrival)) AS first, max(coalesce(arrival, departure)) AS last
    FROM unnest(actual_arrivals, actual_departures) AS visit (arrival, departure)
  ) made;
