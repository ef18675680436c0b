-- A serialised timetable, in parts small enough for one statement each. Part 0 is written last.
CREATE TABLE timetable_parts (
  timetable_id text NOT NULL,
  part integer NOT NULL,
  bytes bytea NOT NULL,
  PRIMARY KEY (timetable_id, part)
);
