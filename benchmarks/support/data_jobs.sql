-- `:rows` orders, the same on every run. Some emails are missing, malformed or repeated, and some statuses unknown.
CREATE FUNCTION below(bound bigint, id bigint, salt bigint) RETURNS integer
    IMMUTABLE RETURN abs(hashint8extended(id, salt) % bound);

CREATE TABLE orders AS
SELECT id::bigint,
       below(100000, id, 1) + 1 AS customer_id,
       below(20, id, 2) + 1 AS quantity,
       (below(500000, id, 3) * 0.01)::numeric(12, 2) AS amount,
       (CASE WHEN below(10, id, 4) < 7 THEN below(51, id, 5) * 0.01 END)::numeric(4, 2) AS discount,
       split_part('new paid shipped delivered returned unknown', ' ',
                  CASE id % 10000 WHEN 7 THEN 6 ELSE below(5, id, 6) + 1 END) AS status,
       substr('USDEFRGBJPBRINCAAUESITNL', 2 * below(12, id, 7) + 1, 2) AS country,
       CASE WHEN id % 1000 = 3 THEN 'nobody' || id
            WHEN id % 50 <> 0 THEN format('user%s@example.com', below(5 * :rows::bigint, id, 8)) END AS email,
       to_char(below(50000, id, 9), '"SKU-"FM00000') AS sku,
       created_at,
       CASE WHEN below(5, id, 11) > 0 THEN created_at + make_interval(days => 1, secs => below(604800, id, 12)) END
           AS shipped_at,
       below(10, id, 13) = 0 AS is_gift
FROM generate_series(1, :rows) AS id,
     LATERAL (SELECT timestamp '2024-01-01' + make_interval(secs => below(365 * 86400, id, 10))) AS times (created_at);
ALTER TABLE orders ADD PRIMARY KEY (id);
VACUUM (FREEZE, ANALYZE) orders;

-- 2,000 empty tables of 20 columns, each in a transaction of its own, since one would run out of locks.
CREATE SCHEMA wide;
SET synchronous_commit = off;
SELECT format('CREATE TABLE wide.t%s (id bigint PRIMARY KEY, %s)', number, columns)
FROM generate_series(1, 2000) AS number,
     (SELECT string_agg(format('c%s %s', n, (ARRAY['integer', 'varchar(40)', 'numeric(12, 2)', 'date'])[n % 4 + 1]), ', ')
      FROM generate_series(1, 19) AS n) AS shape (columns)
\gexec
ANALYZE pg_class, pg_attribute, pg_constraint, pg_namespace;
