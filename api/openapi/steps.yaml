paths:
  /runs/{run}/captures/{capture}/export/step_trace_time.csv:
    get:
      tags: [steps]
      summary: Export step time in the vendor's columns
      responses:
        "200":
          description: One row per device and step, in microseconds.
          content:
            text/csv: {}
