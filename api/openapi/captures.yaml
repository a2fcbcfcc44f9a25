paths:
  /runs/{run}/captures/{capture}:
    get:
      tags: [captures]
      summary: Get one capture
      responses:
        "200":
          description: The capture, also if it could not be read.
          schema: { $ref: "#/components/schemas/Capture" }
components:
  schemas:
    Capture:
      description: >
        One profiled process. The counts leave out computed tracks and kernels that never ended.
        A capture with an `error` has no figures.
      type: object
      required: all
      properties:
        id: { type: string, description: "From its path, so the same in every revision." }
        path: { type: string, description: "Its folder in the upload, or its file if loose." }
        source: { enum: [db, trace, sqlite, raw, summary, null] }
        error: { $ref: "#/components/schemas/Failure" }
        warnings: { type: array, items: { $ref: "#/components/schemas/Warning" } }
        clock_offset_ns: { type: integer, description: "Its own clock less the aligned one." }
        rank: { type: [integer, "null"] }
        devices: { type: array, items: { type: integer } }
        slices: { type: integer }
        instants: { type: integer }
        counter_samples: { type: integer }
        tracks: { type: integer }
        first_ns: { $ref: "#/components/schemas/InstantOrNull" }
        last_ns: { $ref: "#/components/schemas/InstantOrNull" }
        first_slice_ns: { $ref: "#/components/schemas/InstantOrNull" }
        last_slice_end_ns: { $ref: "#/components/schemas/InstantOrNull" }
        links_by_kind: { type: object, additionalProperties: { type: integer } }
        kernels: { type: integer }
        kernel_total_ns: { type: integer }
