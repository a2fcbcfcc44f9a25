paths:
  /runs/{run}/sql:
    post:
      tags: [sql]
      summary: Run one SELECT over a run
      x-role: viewer
      description: >
        SQLite's dialect, read-only. Times are nanoseconds from `run_start_ns`, clocks aligned. It
        fails with 422 and `bad_sql`, `sql_not_allowed`, `sql_timeout`, `sql_out_of_memory`,
        `sql_too_many_rows` or `sql_busy`.
      parameters:
        - $ref: "#/components/parameters/format"
      requestBody:
        required: true
        schema:
          type: object
          required: [sql]
          properties:
            sql: { type: string }
            big_integers:
              type: boolean
              description: Send every integer as a number, for a client that reads them exactly.
      responses:
        "200":
          description: The result. An integer past 2^53 is a string.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/SqlResult" }
            text/csv: {}
components:
  schemas:
    SqlTable:
      description: A table that SQL can read.
      type: object
      required: all
      properties:
        name: { type: string }
        description: { type: string }
        columns: { type: array, items: { type: string } }
        column_descriptions: { type: array, items: { type: string }, description: In the same order. }
    SqlResult:
      type: object
      required: all
      properties:
        run_start_ns: { $ref: "#/components/schemas/Instant" }
        columns: { type: array, items: { type: string } }
        rows: { type: array, items: { type: array, items: { type: [string, number, "null"] } } }
