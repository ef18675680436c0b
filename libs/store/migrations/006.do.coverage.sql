-- When each feed was giving snapshots, by local date, in seconds since the epoch. It goes with the day's visits:
-- a day that was watched and has no trips would say that none ran.
CREATE TABLE feed_watches (
  network text NOT NULL,
  date date NOT NULL,
  feed text NOT NULL,
  watched int8multirange NOT NULL,
  PRIMARY KEY (network, date, feed),
  FOREIGN KEY (network, date) REFERENCES observed_days ON DELETE CASCADE
);

-- The lines that each feed carries, so that its outage touches only those.
CREATE TABLE feed_lines (
  network text NOT NULL,
  feed text NOT NULL,
  line_hash bigint NOT NULL,
  first_date date NOT NULL,
  PRIMARY KEY (network, feed, line_hash)
);
