name: Sales report
description: Totals the shop's orders, looks at them from three sides at once, and tells the experts.
params: {top: 5}
steps:
  - id: totals
    type: sql
    cell: A1
    description: Orders and revenue
    connection: sample-shop
    with:
      query: |
        SELECT count(*) AS orders,
          round(sum(total), 2) AS revenue
        FROM orders
  - id: countries
    type: sql
    cell: B1
    description: Revenue by country
    connection: sample-shop
    with:
      query: |
        SELECT country, count(*) AS orders,
          round(sum(total), 2) AS revenue
        FROM orders
        JOIN customers c ON c.id = customer_id
        GROUP BY 1 ORDER BY 3 DESC
        LIMIT {{ params.top }}
  - id: products
    type: sql
    cell: B2
    description: Best sellers
    connection: sample-shop
    with:
      query: |
        SELECT name, sum(quantity) AS sold
        FROM orders
        JOIN products p ON p.id = product_id
        GROUP BY 1 ORDER BY 2 DESC
        LIMIT {{ params.top }}
  - id: stock
    type: workflow
    cell: B3
    description: Is anything running low?
    with: {workflow: Check stock}
  - id: headline
    type: script
    cell: C1
    description: Words the result
    env:
      BEST: "{{ steps.countries.outputs.rows[0].country }}"
      ORDERS: "{{ steps.totals.outputs.rows[0].orders }}"
    with:
      command: |
        text="$ORDERS orders; $BEST leads."
        echo "$text"
        echo "text=$text" >> "$JOBGRID_OUTPUT"
  - id: tell
    type: alert
    cell: D1
    description: To admins and experts
    with:
      message: "{{ steps.headline.outputs.text }}"
