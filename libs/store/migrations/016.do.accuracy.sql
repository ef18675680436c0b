-- How good one source's predictions were for the calls of an hour at a station.
-- A line or station that is not known is '', and such a direction -1.
CREATE TABLE accuracy_counts (
  network text NOT NULL,
  service_date date NOT NULL,
  feed text NOT NULL,
  source text NOT NULL,
  line text NOT NULL,
  direction bigint NOT NULL,
  station text NOT NULL,
  hour smallint NOT NULL,
  -- Histograms of the errors, then the unscored samples, then the covered calls.
  counts integer[] NOT NULL,
  PRIMARY KEY (network, service_date, line, feed, source, direction, station, hour)
) WITH (fillfactor = 80);

-- Which calls of a trip are in those counts, so that none is added twice. A trip is a digest of its source and key.
CREATE TABLE accuracy_trips (
  network text NOT NULL,
  service_date date NOT NULL,
  trip uuid NOT NULL,
  counted integer[] NOT NULL,
  -- As JSON, what was counted by runs that heard only a part of the trip, for one that hears more to take back.
  parts text,
  PRIMARY KEY (network, service_date, trip)
);

-- The days that have any rows: service dates, and days in UTC on which a feed was watched.
CREATE TABLE accuracy_days (
  network text NOT NULL,
  date date NOT NULL,
  -- Up to when trips have been scored, and when all the feeds last ended.
  scored_until bigint,
  ended_at bigint,
  written_at timestamptz NOT NULL,
  PRIMARY KEY (network, date)
);

CREATE TABLE accuracy_watches (
  network text NOT NULL,
  date date NOT NULL,
  feed text NOT NULL,
  watched int8multirange NOT NULL,
  PRIMARY KEY (network, date, feed)
);
