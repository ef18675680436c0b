-- Installations may share a database. Each notes here what holds for its own networks.

-- How long a network's rows are kept, in seconds by kind. The last setting stays when the network leaves its config.
CREATE TABLE network_retention (
  network text PRIMARY KEY,
  seconds jsonb NOT NULL
);

-- Which feeds a network's history came from: digests of their addresses, and no key.
CREATE TABLE network_sources (
  network text PRIMARY KEY,
  sources jsonb NOT NULL
);

-- A name for this database, by which a Redis says where its waiting rows belong.
CREATE TABLE database_identity (
  is_only boolean PRIMARY KEY DEFAULT true CHECK (is_only),
  id uuid NOT NULL DEFAULT gen_random_uuid()
);

-- Time whose changes a shard set aside. It does not count as watched, whatever the other shards saw.
ALTER TABLE feed_watches ADD lost int8multirange NOT NULL DEFAULT '{}';
