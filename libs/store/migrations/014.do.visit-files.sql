-- Parquet files take the place of the summaries. Both are made from observed_trips, so nothing is carried over.
DROP TABLE punctuality_totals, punctuality_scorecards, punctuality_days;

-- The file of each closed day. It can always be made again from the day's visits, and goes when they do.
CREATE TABLE visit_files (
  network text NOT NULL,
  service_date date NOT NULL,
  -- A digest of what it was made from. A reader that finds another makes the file again.
  basis text NOT NULL,
  -- When the day's last trip was over, in seconds since the epoch.
  ends_at bigint NOT NULL,
  name text NOT NULL,
  PRIMARY KEY (network, service_date),
  FOREIGN KEY (network, service_date) REFERENCES observed_days ON DELETE CASCADE
);

-- The files' bytes, where there is no object storage. Pieces keep each transaction short.
CREATE TABLE file_pieces (
  path text COLLATE "C" NOT NULL,
  number integer NOT NULL,
  bytes bytea NOT NULL,
  PRIMARY KEY (path, number)
);
-- They are compressed already.
ALTER TABLE file_pieces ALTER bytes SET STORAGE EXTERNAL;

-- From the config, for commands that read history without one.
CREATE TABLE network_holidays (
  network text PRIMARY KEY,
  dates text[] NOT NULL
);
