name: Shop health
description: Catalogs the shop, then profiles it, checks it and looks for anomalies. Five customers have no email address, which only warns.
steps:
  - {id: crawl, type: crawler_connector, cell: A1, connection: sample-shop}
  - id: profile
    type: profile
    cell: B1
    connection: sample-shop
    with: {tables: [orders, customers]}
  - id: orders
    type: data_quality
    cell: B2
    connection: sample-shop
    with:
      table: orders
      rules:
        - {check: unique, column: id}
        - {check: references, column: customer_id, to: customers.id}
        - {check: between, column: quantity, min: 1, max: 10}
        - {check: row_count, min: 1000}
  - id: customers
    type: data_quality
    cell: B3
    connection: sample-shop
    with:
      table: customers
      rules:
        - {check: format, column: email, format: email}
        - {check: not_null, column: email, severity: warning}
  - id: visits
    type: anomaly_detection
    cell: B4
    connection: sample-shop
    with:
      query: SELECT day, visitors FROM visits
  - {id: the-rest, type: profile_unprofiled, cell: C1, connection: sample-shop}
  - {id: lineage, type: process_queries, cell: C2, connection: sample-shop}
  - id: tell
    type: alert
    cell: D1
    with:
      message: "{{ steps.orders.outputs.failed + steps.customers.outputs.failed }} rule(s) failed in the shop."
