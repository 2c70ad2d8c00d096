-- The addresses that have an email which others still wait for, as a JSON list.
ALTER TABLE automation_deliveries ADD COLUMN reached TEXT NOT NULL DEFAULT '[]';
