-- A request that repeats the key gets this backfill, and starts no other.
ALTER TABLE backfills ADD COLUMN idempotency_key TEXT;
CREATE UNIQUE INDEX backfills_by_key ON backfills (workflow_id, idempotency_key) WHERE idempotency_key IS NOT NULL;
