-- Null where no visit of the trip has a value, as on every row stored so far. No row is rewritten.
ALTER TABLE observed_trips
  ADD precisions integer[],
  -- GTFS-Realtime's number for the occupancy status.
  ADD occupancies smallint[],
  ADD occupancy_percents smallint[],
  -- Serves only to merge later writes: what the feeds said of each visit, where the visit alone does not tell.
  ADD words json;

CREATE OR REPLACE VIEW observed_visits AS
SELECT network, service_date, trip_key, trip_id, start_time, line, direction, timetable_id,
  visit.position::integer AS position,
  visit.stop,
  coalesce(visit.station, visit.stop) AS station,
  visit.sequence & 4294967295 AS sequence,
  to_timestamp(first_seen + visit.planned_arrival) AS planned_arrival,
  to_timestamp(first_seen + visit.planned_departure) AS planned_departure,
  to_timestamp(first_seen + visit.actual_arrival) AS actual_arrival,
  to_timestamp(first_seen + visit.actual_departure) AS actual_departure,
  (ARRAY['event', 'position', 'reported', 'prediction'])[(visit.flags & 3) + 1] AS source,
  (ARRAY['exact', 'approximate', 'interpolated'])[(visit.flags >> 2) & 3] AS timing,
  visit.flags & 16 > 0 AS is_first,
  visit.flags & 32 > 0 AS is_last,
  visit.flags & 64 > 0 AS skipped,
  vehicle_ids[visit.vehicle] AS vehicle_id,
  visit.precision,
  (ARRAY[
    'EMPTY', 'MANY_SEATS_AVAILABLE', 'FEW_SEATS_AVAILABLE', 'STANDING_ROOM_ONLY', 'CRUSHED_STANDING_ROOM_ONLY', 'FULL',
    'NOT_ACCEPTING_PASSENGERS', 'NO_DATA_AVAILABLE', 'NOT_BOARDABLE'
  ])[visit.occupancy + 1] AS occupancy,
  visit.occupancy_percent::integer AS occupancy_percent
FROM observed_trips,
  unnest(
    stops, stations, sequences, planned_arrivals, planned_departures, actual_arrivals, actual_departures, flags, vehicles,
    precisions, occupancies, occupancy_percents
  ) WITH ORDINALITY AS visit (
    stop, station, sequence, planned_arrival, planned_departure, actual_arrival, actual_departure, flags, vehicle,
    precision, occupancy, occupancy_percent, position
  );

CREATE OR REPLACE VIEW stop_visits AS
SELECT network, service_date, trip_key, trip_id, line, direction, position, stop, station, sequence,
  planned_arrival, planned_departure, actual_arrival, actual_departure,
  extract(epoch FROM CASE
    WHEN is_first THEN actual_departure - planned_departure
    WHEN is_last THEN coalesce(actual_arrival - planned_arrival, actual_departure - planned_departure)
    ELSE coalesce(actual_departure - planned_departure, actual_arrival - planned_arrival)
  END)::integer AS delay,
  source, timing, is_first, is_last, skipped, vehicle_id, "precision", occupancy, occupancy_percent
FROM observed_visits;

-- When a feed had vehicles on a line that were on no known trip. It cannot say which of the line's trips ran then.
CREATE TABLE unmatched_lines (
  network text NOT NULL,
  date date NOT NULL,
  feed text NOT NULL,
  line_hash bigint NOT NULL,
  unmatched int8multirange NOT NULL,
  PRIMARY KEY (network, date, feed, line_hash),
  FOREIGN KEY (network, date) REFERENCES observed_days ON DELETE CASCADE
);
