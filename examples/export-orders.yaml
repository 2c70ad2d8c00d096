name: Export orders
description: Adds the orders that are new since the last run to a CSV file, and reports each large one once.
steps:
  - id: export
    type: sync
    cell: A1
    connection: sample-shop
    with:
      table: orders
      to: {connection: sample-files, table: orders}
      cursor: id
  - id: large
    type: rule
    cell: A2
    connection: sample-shop
    with:
      query: SELECT id, total FROM orders ORDER BY id DESC LIMIT 100
      match: row.total > 200
      only_changed: true
      action:
        alert: {message: "Order {{ row.id }} came to {{ row.total }}."}
  - id: count
    type: sql
    cell: B1
    connection: sample-files
    with:
      query: SELECT count(*) AS exported FROM orders
