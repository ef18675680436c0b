-- A serialised timetable, in parts small enough for one statement each. Part 0 is written last.
CREATE TABLE timetable_parts (
  timetable_id text NOT NULL,
  part integer NOT NULL,
  bytes bytea NOT NULL,
  PRIMARY KEY (timetable_id, part)
);

-- Each network's timetables in order of import. At any instant, the last one that has started is in force.
CREATE TABLE timetable_releases (
  network text NOT NULL,
  number integer NOT NULL,
  timetable_id text NOT NULL,
  source text,
  imported_at timestamptz NOT NULL,
  starts_at timestamptz NOT NULL,
  starts_afresh boolean NOT NULL,
  summary json NOT NULL,
  PRIMARY KEY (network, number)
);
