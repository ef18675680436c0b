-- The timetable that each imported day is judged by. It stands apart from the releases, which say what is in force now.
CREATE TABLE imported_timetable_days (
  network text NOT NULL,
  service_date date NOT NULL,
  timetable_id text NOT NULL,
  summary json NOT NULL,
  PRIMARY KEY (network, service_date)
);
