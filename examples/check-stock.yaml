name: Check stock
description: Sends an alert only if a product is running low.
params: {minimum: 10}
steps:
  - id: low
    type: sql
    cell: A1
    connection: sample-shop
    with:
      query: |
        SELECT name, in_stock FROM products
        WHERE in_stock < {{ params.minimum }}
        ORDER BY in_stock
  - id: reorder
    type: alert
    cell: B1
    if: steps.low.outputs.row_count > 0
    with:
      message: "Running low: {{ steps.low.outputs.rows | map(attribute='name') | join(', ') }}."
