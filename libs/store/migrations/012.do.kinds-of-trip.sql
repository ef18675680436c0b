ALTER TABLE observed_trips
  -- The trip whose stops and running times a DUPLICATED trip copies.
  ADD COLUMN copy_of text,
  -- A REPLACEMENT stands in for the timetable's trip of the same id, with times of its own.
  ADD COLUMN is_replacement boolean NOT NULL DEFAULT false;
