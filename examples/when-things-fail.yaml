name: When things fail
description: Fails on purpose, to show retries, blocked steps, an alert on failure and a clean-up that always runs.
run_on_error: true
steps:
  - id: fetch
    type: script
    cell: A1
    retries: 2
    retry_delay: 1s
    with:
      command: |
        echo "The supplier's feed is not there." >&2
        exit 1
  - id: load
    type: sql
    cell: B1
    connection: sample-shop
    with:
      query: SELECT count(*) AS products FROM products
  - id: warn
    type: alert
    cell: C1
    when: failure
    with:
      message: The supplier's feed was not loaded.
  - id: tidy
    type: script
    cell: C2
    when: always
    with:
      command: echo "Tidied up."
