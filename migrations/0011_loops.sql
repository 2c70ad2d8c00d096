-- The workflows and automations in the chain, each with its first run or delivery there: `w12=340;a4=88`.
ALTER TABLE runs ADD COLUMN chain_marks TEXT NOT NULL DEFAULT '';
ALTER TABLE automation_deliveries ADD COLUMN chain_marks TEXT NOT NULL DEFAULT '';

-- Each time that a chain has come back to one of those. The rows outlast the runs and deliveries that they count.
CREATE TABLE loop_turns (
    mark TEXT NOT NULL,
    -- The ID of the run or the delivery.
    turn BIGINT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (mark, turn)
);

-- These keys end in the ID of the loop's first run.
UPDATE runs SET
    chain_marks = 'w' || workflow_id || '=' || substr(idempotency_key, length(rtrim(idempotency_key, '0123456789')) + 1),
    idempotency_key = replace(rtrim(idempotency_key, '0123456789'), ' in the loop of ', '')
WHERE idempotency_key LIKE 'dlv% in the loop of %';
INSERT INTO loop_turns SELECT chain_marks, id, accepted_at FROM runs WHERE chain_marks <> '';
