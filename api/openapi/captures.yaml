paths:
  /runs/{run}/captures:
    get:
      tags: [captures]
      summary: List the profiled processes of a run, by rank
      description: >
        Sorts and filters by `id`, `path`, `rank`, `source`, `slices`, `kernels`,
        `kernel_total_ns`, `first_ns`, `last_ns` and `error_code`, which are also the CSV's columns.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
      responses:
        "200":
          description: A page of captures.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/Capture" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}:
    get:
      tags: [captures]
      summary: Get one capture
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
      responses:
        "200":
          description: The capture, also if it could not be read.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Capture" }
        default: { $ref: "#/components/responses/Problem" }
components:
  schemas:
    Capture:
      description: >
        One profiled process. The counts leave out computed tracks and kernels that never ended.
        A capture with an `error` has no figures.
      type: object
      required: [id, path, error, warnings]
      properties:
        id: { type: string, description: "From its path, so the same in every revision." }
        path: { type: string, description: "Its folder in the upload, or its file if loose." }
        source: { enum: [db, trace, sqlite, raw, summary, null] }
        error: { $ref: "#/components/schemas/Failure" }
        warnings: { type: array, items: { $ref: "#/components/schemas/Warning" } }
        rank: { type: [integer, "null"] }
        devices: { type: array, items: { type: integer } }
        slices: { type: [integer, "null"] }
        instants: { type: [integer, "null"] }
        counter_samples: { type: [integer, "null"] }
        tracks: { type: [integer, "null"] }
        first_ns: { $ref: "#/components/schemas/InstantOrNull" }
        last_ns: { $ref: "#/components/schemas/InstantOrNull" }
        links_by_kind: { type: object, additionalProperties: { type: integer } }
        kernels: { type: [integer, "null"] }
        kernel_total_ns: { type: [integer, "null"] }
