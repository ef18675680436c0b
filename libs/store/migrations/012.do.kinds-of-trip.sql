ALTER TABLE observed_trips
  -- The trip whose stops and running times a DUPLICATED trip copies.
  ADD COLUMN copy_of text,
  -- A REPLACEMENT stands in for the timetable's trip of the same id, with times of its own.
  ADD COLUMN is_replacement boolean NOT NULL DEFAULT false;

-- Before a planned wait of over a minute, an arrival does not stand in for the departure.
CREATE OR REPLACE VIEW stop_visits AS
SELECT network, service_date, trip_key, trip_id, line, direction, position, stop, station, sequence,
  planned_arrival, planned_departure, actual_arrival, actual_departure,
  extract(epoch FROM CASE
    WHEN is_first THEN actual_departure - planned_departure
    WHEN is_last THEN coalesce(actual_arrival - planned_arrival, actual_departure - planned_departure)
    WHEN planned_departure - planned_arrival > interval '60 seconds' THEN actual_departure - planned_departure
    ELSE coalesce(actual_departure - planned_departure, actual_arrival - planned_arrival)
  END)::integer AS delay,
  source, timing, is_first, is_last, skipped, vehicle_id, "precision", occupancy, occupancy_percent
FROM observed_visits;
