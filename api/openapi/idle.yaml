paths:
  /runs/{run}/captures/{capture}/idle:
    get:
      tags: [idle]
      summary: List each step's idle time by cause
      description: >
        The causes of a step add up to its `free_ns` exactly. With no timeline all of it is unknown.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/IdleStep" } }
                  totals: { $ref: "#/components/schemas/IdleStep" }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/idle/culprits:
    get:
      tags: [idle]
      summary: List idle time by cause, operator and call site, longest first
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/IdleCulprit" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/idle/gaps:
    get:
      tags: [idle]
      summary: List the gaps in device work, in time order
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/start_ns"
        - $ref: "#/components/parameters/end_ns"
        - name: at_ns
          in: query
          description: Keeps the gaps that hold this instant.
          schema: { $ref: "#/components/schemas/Instant" }
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/IdleGap" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
components:
  schemas:
    IdleCause:
      enum:
        [host, synchronization, compilation, data_loading, garbage_collection, copy, stream_wait,
         launch_overhead, unknown]
    IdleStep:
      description: The idle time of one step on one device.
      type: object
      required:
        [step, device, free_ns, host_ns, synchronization_ns, compilation_ns, data_loading_ns,
         garbage_collection_ns, copy_ns, stream_wait_ns, launch_overhead_ns, unknown_ns,
         before_step_ns]
      properties:
        step: { type: [integer, "null"] }
        device: { type: [integer, "null"] }
        free_ns: { type: integer }
        host_ns: { type: integer }
        synchronization_ns: { type: integer }
        compilation_ns: { type: integer }
        data_loading_ns: { type: integer }
        garbage_collection_ns: { type: integer }
        copy_ns: { type: integer }
        stream_wait_ns: { type: integer }
        launch_overhead_ns: { type: integer }
        unknown_ns: { type: integer }
        before_step_ns:
          type: integer
          description: >
            The gap before its first work; not in `free_ns`.
    IdleCulprit:
      description: The gaps that have one cause, operator and call site.
      type: object
      required:
        [id, cause, name, call_site, is_before_step, count, total_ns, longest_ns, start_ns, slice]
      properties:
        id: { type: integer }
        cause: { $ref: "#/components/schemas/IdleCause" }
        name:
          type: [string, "null"]
          description: >
            The operator, call or task that the device waited for.
        call_site:
          type: [string, "null"]
          description: >
            The innermost Python frame outside the framework.
        is_before_step:
          type: boolean
          description: >
            It lies before a step's first work, and so is no part of the step's free time.
        count: { type: integer }
        total_ns: { type: integer }
        longest_ns: { type: integer }
        start_ns: { $ref: "#/components/schemas/Instant", description: "Of the longest gap." }
        slice: { type: [integer, "null"], description: "What the longest gap waited for." }
    IdleGap:
      description: A stretch in which a device neither computes nor communicates.
      type: object
      required:
        [id, start_ns, duration_ns, step, device, cause, name, call_site, is_before_step, culprit,
         slice, next_slice]
      properties:
        id: { type: integer }
        start_ns: { $ref: "#/components/schemas/Instant" }
        duration_ns: { type: integer }
        step: { type: [integer, "null"] }
        device: { type: [integer, "null"] }
        cause: { $ref: "#/components/schemas/IdleCause" }
        name:
          type: [string, "null"]
          description: >
            The operator, call or task that the device waited for.
        call_site:
          type: [string, "null"]
          description: >
            The innermost Python frame outside the framework.
        is_before_step:
          type: boolean
          description: >
            It lies before a step's first work, and so is no part of the step's free time.
        culprit: { type: integer, description: "The `id` of its culprit." }
        slice: { type: [integer, "null"], description: "What the device waited for." }
        next_slice: { type: [integer, "null"], description: "The work that ended the gap." }
