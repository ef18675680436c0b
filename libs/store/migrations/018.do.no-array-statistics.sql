-- No query chooses rows by these columns, and gathering statistics of arrays takes longer than writing them.
DO $$ DECLARE name text; BEGIN
  FOR name IN SELECT attname FROM pg_attribute WHERE attrelid = 'observed_trips'::regclass AND attndims > 0 LOOP
    EXECUTE format('ALTER TABLE observed_trips ALTER %I SET STATISTICS 0', name);
  END LOOP;
END $$;
