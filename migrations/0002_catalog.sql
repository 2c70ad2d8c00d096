-- What the data jobs have found, by connection and table name, and what steps use by name.

CREATE TABLE catalog_tables (
    id IDENTITY_KEY,
    connection TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL DEFAULT 'table',
    comment TEXT,
    row_count BIGINT,
    profiled_at BIGINT,
    rules_passed BIGINT NOT NULL DEFAULT 0,
    rules_failed BIGINT NOT NULL DEFAULT 0,
    removed_at BIGINT,
    -- The names and comments of the table and its columns, in lower case, for search.
    folded_text TEXT NOT NULL,
    -- From the last crawl, or else from the last profile.
    columns TEXT NOT NULL DEFAULT '[]',
    -- The rest of the last crawl, and the last profile; null without one.
    shape TEXT,
    profile TEXT,
    UNIQUE (connection, name)
);

CREATE TABLE schema_changes (
    connection TEXT NOT NULL,
    table_name TEXT NOT NULL,
    at BIGINT NOT NULL,
    run_id BIGINT NOT NULL,
    position BIGINT NOT NULL,
    change TEXT NOT NULL,
    PRIMARY KEY (connection, table_name, at, run_id, position)
);

CREATE TABLE profile_history (
    connection TEXT NOT NULL,
    table_name TEXT NOT NULL,
    at BIGINT NOT NULL,
    row_count BIGINT NOT NULL,
    figures TEXT NOT NULL,
    PRIMARY KEY (connection, table_name, at)
);

CREATE TABLE table_checks (
    connection TEXT NOT NULL,
    table_name TEXT NOT NULL,
    at BIGINT NOT NULL,
    run_id BIGINT NOT NULL,
    rules TEXT NOT NULL,
    PRIMARY KEY (connection, table_name, at, run_id)
);

CREATE TABLE table_series (
    connection TEXT NOT NULL,
    table_name TEXT NOT NULL,
    name TEXT NOT NULL,
    series TEXT NOT NULL,
    PRIMARY KEY (connection, table_name, name)
);

-- The last crawl of permissions: the users and roles, and each table's grants.
CREATE TABLE principals (
    connection TEXT PRIMARY KEY,
    principals TEXT NOT NULL
);

CREATE TABLE table_grants (
    connection TEXT NOT NULL,
    table_name TEXT NOT NULL,
    grants TEXT NOT NULL,
    PRIMARY KEY (connection, table_name)
);

-- A query's name may be longer than an index entry can be, so it has no key.
CREATE TABLE parsed_queries (
    connection TEXT NOT NULL,
    origin TEXT NOT NULL,
    name TEXT NOT NULL,
    query TEXT NOT NULL
);
CREATE INDEX parsed_queries_by_connection ON parsed_queries (connection, origin);

-- One row for each pair of tables in a parsed query; either is null where a statement only reads or only writes.
CREATE TABLE lineage (
    connection TEXT NOT NULL,
    origin TEXT NOT NULL,
    name TEXT NOT NULL,
    source TEXT,
    target TEXT,
    calls BIGINT NOT NULL
);
CREATE INDEX lineage_by_source ON lineage (connection, source);
CREATE INDEX lineage_by_target ON lineage (connection, target);

-- From the published versions. A table's name may be a * pattern.
CREATE TABLE workflow_tables (
    workflow_id BIGINT NOT NULL REFERENCES workflows,
    step TEXT NOT NULL,
    connection TEXT NOT NULL,
    table_name TEXT NOT NULL,
    writes BIGINT NOT NULL
);
CREATE INDEX workflow_tables_by_workflow ON workflow_tables (workflow_id);
CREATE INDEX workflow_tables_by_connection ON workflow_tables (connection);

-- What a step left for its next run, such as a cursor.
CREATE TABLE step_states (
    workflow_id BIGINT NOT NULL REFERENCES workflows,
    step TEXT NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (workflow_id, step)
);

CREATE TABLE saved_queries (
    id IDENTITY_KEY,
    name TEXT NOT NULL UNIQUE,
    description TEXT NOT NULL,
    revision BIGINT NOT NULL DEFAULT 1,
    updated_by TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    text TEXT NOT NULL
);

-- The zip is a file in the data folder, named by its hash.
CREATE TABLE bundles (
    id IDENTITY_KEY,
    name TEXT NOT NULL UNIQUE,
    hash TEXT NOT NULL,
    bytes BIGINT NOT NULL,
    files BIGINT NOT NULL,
    updated_by TEXT NOT NULL,
    updated_at BIGINT NOT NULL
);
