-- One row for each trip instance that a feed has named, with its visits packed into arrays of equal length.
-- A row for each visit would take several times the space, and retention would delete a million rows a day.
CREATE TABLE observed_trips (
  network text NOT NULL,
  service_date date NOT NULL,
  trip_key text COLLATE "C" NOT NULL,
  trip_id text,
  start_time text,
  line text,
  direction bigint,
  timetable_id text,
  status text NOT NULL,
  added boolean NOT NULL,
  -- Seconds since the epoch. Every time in the arrays counts from first_seen.
  first_seen bigint NOT NULL,
  last_seen bigint NOT NULL,
  stops text[] NOT NULL,
  -- Null where the stop is its own station.
  stations text[] NOT NULL,
  -- Unsigned, as in GTFS-Realtime: those from 2^31 on are stored as negative.
  sequences integer[] NOT NULL,
  planned_arrivals integer[] NOT NULL,
  planned_departures integer[] NOT NULL,
  actual_arrivals integer[] NOT NULL,
  actual_departures integer[] NOT NULL,
  -- Bits 0-1: source. Bits 2-3: timing. Bit 4: first stop. Bit 5: last stop. Bit 6: skipped.
  flags smallint[] NOT NULL,
  -- The trip's vehicles, and for each visit the place of its own among them, from 1.
  vehicle_ids text[] NOT NULL,
  vehicles smallint[] NOT NULL,
  -- The rest serves only to merge later writes into the row.
  is_dated boolean NOT NULL,
  status_at bigint,
  said_at integer[] NOT NULL,
  noticed_at integer[] NOT NULL,
  evidence json,
  PRIMARY KEY (network, service_date, trip_key)
) WITH (fillfactor = 90);

-- It shares no leading column with the primary key, or a planner without statistics would take one for the other.
-- The network is spelt as an expression for the same reason.
CREATE INDEX observed_trips_by_line ON observed_trips (line, service_date, (network || ''), start_time);

-- One row for each day that has trips. Its revision grows with every write, so a roll-up can tell that it is stale.
CREATE TABLE observed_days (
  network text NOT NULL,
  service_date date NOT NULL,
  revision integer NOT NULL,
  written_at timestamptz NOT NULL,
  PRIMARY KEY (network, service_date)
);

-- The arrays unpacked: one row for each visit.
CREATE VIEW observed_visits AS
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
  vehicle_ids[visit.vehicle] AS vehicle_id
FROM observed_trips,
  unnest(stops, stations, sequences, planned_arrivals, planned_departures, actual_arrivals, actual_departures, flags, vehicles)
  WITH ORDINALITY AS visit (
    stop, station, sequence, planned_arrival, planned_departure, actual_arrival, actual_departure, flags, vehicle, position
  );
