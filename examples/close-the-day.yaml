name: Close the day
description: Writes the day's totals to a table, in one transaction. A second start waits for the first.
concurrency: wait
timeout: 5m
steps:
  - id: summarize
    type: sql
    cell: A1
    connection: sample-shop
    with:
      query: |
        CREATE TABLE IF NOT EXISTS daily_sales
          (day TEXT PRIMARY KEY, orders INTEGER, revenue REAL);
        DELETE FROM daily_sales;
        INSERT INTO daily_sales
        SELECT ordered_on, count(*), round(sum(total), 2)
        FROM orders WHERE ordered_on <= {{ run.date }}
        GROUP BY 1;
  - id: last-week
    type: sql
    cell: B1
    connection: sample-shop
    with:
      query: |
        SELECT * FROM daily_sales
        ORDER BY day DESC LIMIT 7
