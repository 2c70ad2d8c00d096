-- Generates the sample shop in SQLite: 12 products, 200 customers and 2,000 orders and 120 days of visits.
-- It can be run again; rows that exist stay as they are.
BEGIN;

CREATE TABLE IF NOT EXISTS products (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    price REAL NOT NULL,
    in_stock INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS customers (
    id INTEGER PRIMARY KEY,
    email TEXT,
    country TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS orders (
    id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers,
    product_id INTEGER NOT NULL REFERENCES products,
    quantity INTEGER NOT NULL,
    total REAL NOT NULL,
    ordered_on DATE NOT NULL
);
CREATE TABLE IF NOT EXISTS visits (
    day DATE PRIMARY KEY,
    visitors INTEGER NOT NULL
);
CREATE VIEW IF NOT EXISTS sales_by_country AS
SELECT country, count(*) AS orders, round(sum(total), 2) AS revenue
FROM orders JOIN customers ON customers.id = customer_id GROUP BY country;

INSERT OR IGNORE INTO products VALUES
    (1, 'Espresso beans', 14.5, 120), (2, 'Filter beans', 12.9, 86), (3, 'Decaf beans', 13.4, 7),
    (4, 'Green tea', 8.2, 64), (5, 'Black tea', 7.6, 51), (6, 'Hand grinder', 59, 18),
    (7, 'Kettle', 74, 4), (8, 'Dripper', 22, 37), (9, 'Paper filters', 4.8, 240),
    (10, 'Scale', 41, 9), (11, 'Mug', 11, 75), (12, 'Milk jug', 16.5, 29);

WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 200)
INSERT OR IGNORE INTO customers
SELECT n,
    CASE WHEN n % 37 <> 0 THEN 'customer' || n || '@example.com' END,
    CASE WHEN n % 3 = 0 THEN 'Germany' WHEN n % 4 = 0 THEN 'France' WHEN n % 5 < 2 THEN 'Netherlands'
         WHEN n % 7 < 3 THEN 'Spain' WHEN n % 2 = 0 THEN 'Sweden' ELSE 'Italy' END
FROM numbers;

-- A fixed pseudo-random sequence, so that every copy of the shop sells the same things.
WITH RECURSIVE draws(n, draw) AS (SELECT 1, 2027 UNION ALL SELECT n + 1, draw * 48271 % 2147483647 FROM draws WHERE n < 2000)
INSERT OR IGNORE INTO orders
SELECT n, 1 + draw % 200, products.id, 1 + draw / 7 % 3, round(price * (1 + draw / 7 % 3), 2),
    date('now', '-' || ((2000 - n) * 90 / 2000) || ' days')
FROM draws JOIN products ON products.id = 1 + draw / 211 % 12;

-- Weekends are busier, and nine days ago the shop was down.
WITH RECURSIVE days(ago, draw) AS (SELECT 1, 2027 UNION ALL SELECT ago + 1, draw * 48271 % 2147483647 FROM days WHERE ago < 120)
INSERT OR IGNORE INTO visits
SELECT date('now', '-' || ago || ' days'),
    CASE WHEN ago = 9 THEN 40 WHEN strftime('%w', 'now', '-' || ago || ' days') IN ('0', '6') THEN 900 ELSE 600 END + draw % 50
FROM days;

COMMIT;
