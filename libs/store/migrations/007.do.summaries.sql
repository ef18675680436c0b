-- The punctuality of a finished day, made a few lines at a time. It can always be made again from the day's visits,
-- and goes when they do.
CREATE TABLE punctuality_days (
  id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  network text NOT NULL,
  service_date date NOT NULL,
  -- A digest of what it was made from. A reader that finds another uses the visits instead.
  basis text NOT NULL,
  -- When the day's last trip was over, in seconds since the epoch.
  ends_at bigint NOT NULL,
  lines_done integer NOT NULL DEFAULT 0,
  is_complete boolean NOT NULL DEFAULT false,
  UNIQUE (network, service_date),
  FOREIGN KEY (network, service_date) REFERENCES observed_days ON DELETE CASCADE
);

-- The verdict on each call, for figures by station or hour.
CREATE TABLE punctuality_scorecards (
  day_id integer NOT NULL REFERENCES punctuality_days ON DELETE CASCADE,
  line text,
  agency text,
  stations text[] NOT NULL,
  trips json NOT NULL,
  -- Deflated 32-bit integers.
  calls bytea NOT NULL
);
CREATE INDEX ON punctuality_scorecards (day_id, line);

-- For all other figures: sums, and a histogram in which any limit is one binary search.
CREATE TABLE punctuality_totals (
  day_id integer NOT NULL REFERENCES punctuality_days ON DELETE CASCADE,
  stops text NOT NULL,
  line text,
  agency text,
  direction bigint,
  calls integer[] NOT NULL,
  trips integer[] NOT NULL,
  delay_sum bigint NOT NULL,
  -- Each delay that occurred, rising, and how many visits had that one or less.
  delays smallint[] NOT NULL,
  visits_up_to integer[] NOT NULL
) WITH (toast_tuple_target = 8160);
CREATE INDEX ON punctuality_totals (day_id, stops);
