-- How each NATS subject is heard. Its row goes when the last automation stops listening to it.
CREATE TABLE queue_subjects (
    subject TEXT PRIMARY KEY,
    hearing TEXT NOT NULL,
    -- The NATS server and user that it was last heard with.
    server TEXT NOT NULL
);

-- These may have consumers, which must be kept.
INSERT INTO queue_subjects
SELECT DISTINCT c.item, 'waiting', '' FROM automation_conditions c JOIN automations a ON a.id = c.automation_id
WHERE c.service = 'queue' AND a.enabled = 1;
