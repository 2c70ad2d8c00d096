-- Several steps may check one table, and one that runs often must not hide what another has found.
CREATE TABLE latest_checks (
    connection TEXT NOT NULL,
    table_name TEXT NOT NULL,
    workflow_id BIGINT NOT NULL,
    step TEXT NOT NULL,
    at BIGINT NOT NULL,
    run_id BIGINT NOT NULL,
    rules TEXT NOT NULL,
    passed BIGINT NOT NULL,
    failed BIGINT NOT NULL,
    PRIMARY KEY (connection, table_name, workflow_id, step)
);
