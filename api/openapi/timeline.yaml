paths:
  /runs/{run}/captures/{capture}/timeline:
    get:
      tags: [timeline]
      summary: Get what to draw of a capture
      description: >
        The range is by default the whole capture. Tracks times width may be at most 16,777,216.
      parameters:
        - $ref: "#/components/parameters/start_ns"
        - $ref: "#/components/parameters/end_ns"
        - $ref: "#/components/parameters/timeline_width"
        - $ref: "#/components/parameters/timeline_format"
        - $ref: "#/components/parameters/tracks"
      responses:
        "200":
          description: The picture.
          schema:
            allOf: [{ $ref: "#/components/schemas/Viewport" }, { $ref: "#/components/schemas/Drawing" }]
  /runs/{run}/timeline:
    get:
      tags: [timeline]
      summary: Get what to draw of many ranks, clocks aligned
      description: >
        The range and the offsets in the reply are on the aligned clock: a capture's own less its
        `clock_offset_ns`. With neither `tracks` nor `activity` it gives all tracks.
      parameters:
        - $ref: "#/components/parameters/start_ns"
        - $ref: "#/components/parameters/end_ns"
        - $ref: "#/components/parameters/timeline_width"
        - $ref: "#/components/parameters/timeline_format"
        - $ref: "#/components/parameters/of_ranks"
        - $ref: "#/components/parameters/of_captures"
        - name: tracks
          in: query
          explode: false
          description: "`CAPTURE:TRACK`"
          schema: { type: array, items: { type: string } }
        - name: activity
          in: query
          explode: false
          description: "`CAPTURE` or `CAPTURE:PROCESS`"
          schema: { type: array, items: { type: string } }
      responses:
        "200":
          description: The picture.
          schema: { $ref: "#/components/schemas/RunDrawing" }
  /runs/{run}/captures/{capture}/slices/{slice}:
    get:
      tags: [timeline]
      summary: Get one slice with its args and its chain of links
      parameters:
        - { name: slice, in: path, required: true, schema: { type: integer } }
      responses:
        "200":
          description: The slice.
          schema:
            $ref: "#/components/schemas/SliceDetail"
  /runs/{run}/captures/{capture}/export/trace.json:
    get:
      tags: [timeline]
      summary: Export a capture, or a window of it, as a Chrome trace
      description: >
        With every link as a flow. Times count from `baseTimeNanoseconds`.
      parameters:
        - $ref: "#/components/parameters/start_ns"
        - $ref: "#/components/parameters/end_ns"
      responses:
        "200":
          description: The trace.
          schema:
            type: object
            required: [baseTimeNanoseconds, traceEvents]
            properties:
              baseTimeNanoseconds: { type: number }
              traceEvents: { type: array }
              displayTimeUnit: { type: string }
              distributedInfo: { type: object, properties: { rank: { type: integer } } }
components:
  parameters:
    tracks:
      name: tracks
      in: query
      explode: false
      description: Track ids. By default all.
      schema: { type: array, items: { type: integer } }
    track_detail:
      name: detail
      in: query
      description: With false, `processes` is left out.
      schema: { type: boolean, default: true }
  schemas:
    Process:
      type: object
      required: all
      properties:
        id: { type: integer }
        pid: { type: string }
        name: { type: string }
        labels: { type: [string, "null"] }
        tracks: { type: array, items: { $ref: "#/components/schemas/Track" } }
    CaptureTracks:
      type: object
      required:
        [capture, rank, path, clock_offset_ns, first_ns, last_ns, first_slice_ns, last_slice_end_ns]
      properties:
        capture: { type: string }
        rank: { type: [integer, "null"] }
        path: { type: string }
        clock_offset_ns: { type: integer, description: "Subtract it from an instant to align it." }
        first_ns: { type: [string, "null"], pattern: "^-?[0-9]+$" }
        last_ns: { type: [string, "null"], pattern: "^-?[0-9]+$" }
        first_slice_ns: { type: [string, "null"], pattern: "^-?[0-9]+$" }
        last_slice_end_ns: { type: [string, "null"], pattern: "^-?[0-9]+$" }
        processes: { type: array, items: { $ref: "#/components/schemas/Process" } }
    Viewport:
      type: object
      required: all
      properties:
        format: { type: integer }
        start_ns: { type: string, pattern: "^-?[0-9]+$" }
        end_ns: { type: string, pattern: "^-?[0-9]+$" }
        width: { type: integer }
    Drawing:
      type: object
      required: all
      properties:
        names: { type: array, items: { type: string } }
        tracks: { type: array, items: { oneOf: [{ $ref: "#/components/schemas/DrawnSlices" }, { $ref: "#/components/schemas/DrawnCounter" }] } }
    DrawnSlices:
      type: object
      required: all
      properties:
        track: { type: integer }
        rows: { type: array, items: { $ref: "#/components/schemas/DrawnRow" }, description: "Those with something to draw." }
    DrawnRow:
      description: >
        Parallel arrays, one item per block. A block is one slice, or neighbours that are each
        narrower than a pixel and together narrower than two.
      type: object
      required: all
      properties:
        row: { type: integer }
        start_ns: { type: array, items: { type: integer }, description: "From the reply's `start_ns`." }
        duration_ns: { type: array, items: { type: integer } }
        name: { type: array, items: { type: integer }, description: "An index into `names`." }
        slice: { type: array, items: { type: integer }, description: "The id of its longest slice." }
        count: { type: array, items: { type: integer } }
        busy_ns: { type: array, items: { type: integer }, description: "The summed durations." }
    DrawnCounter:
      description: >
        Parallel arrays, at most one point per pixel and the last one before the range. A point's
        `value` holds until the next; `min` and `max` are over the samples merged into it.
      type: object
      required: all
      properties:
        track: { type: integer }
        time_ns: { type: array, items: { type: integer }, description: "From the reply's `start_ns`." }
        value: { type: array, items: { type: number } }
        min: { type: array, items: { type: number } }
        max: { type: array, items: { type: number } }
    Activity:
      description: >
        Percentages, one per pixel. `busy` is the time in which the device works, if the overlap
        tracks tell; otherwise that of the busiest track.
      type: object
      required: [process, busy]
      properties:
        process: { type: [integer, "null"], description: "Null for the whole capture." }
        busy: { type: array, items: { type: integer } }
        computing: { type: array, items: { type: integer } }
        communication: { type: array, items: { type: integer } }
    RunDrawing:
      $ref: "#/components/schemas/Viewport"
      required: [captures]
      properties:
        captures: { type: array, items: { $ref: "#/components/schemas/CaptureDrawing" } }
    CaptureDrawing:
      $ref: "#/components/schemas/Drawing"
      required: all
      properties:
        capture: { type: string }
        rank: { type: [integer, "null"] }
        clock_offset_ns: { type: integer }
        activity: { type: array, items: { $ref: "#/components/schemas/Activity" } }
    RunSlice:
      $ref: "#/components/schemas/Slice"
      required: all
      properties:
        capture: { type: string }
        rank: { type: [integer, "null"] }
    ChainHop:
      $ref: "#/components/schemas/Slice"
      required: [latency_ns]
      properties:
        latency_ns: { type: [integer, "null"], description: "From the start of the hop before." }
    SliceDetail:
      $ref: "#/components/schemas/Slice"
      required: all
      properties:
        self_ns: { type: [integer, "null"], description: "Null if it holds over 200,000 slices." }
        args: { type: object }
        parents: { type: array, items: { $ref: "#/components/schemas/Slice" }, description: "Outermost first." }
        forward_slice:
          type: [integer, "null"]
          description: For backward work, the forward operator, whose stack is then given.
        stack: { type: array, items: { type: string }, description: "Python frames, innermost first." }
        kernel: { anyOf: [{ $ref: "#/components/schemas/KernelDetail" }, { type: "null" }] }
        chain: { type: array, items: { $ref: "#/components/schemas/ChainHop" }, description: "From the operator to the device." }
        links: { type: array, items: { $ref: "#/components/schemas/Link" }, description: "At most 1,000." }
    Skipped:
      description: Where a search began.
      type: object
      properties:
        skipped: { type: integer, description: Matches that lie before `from_ns`. }
    KernelDetail:
      description: A launch with its hardware counters, by name.
      $ref: "#/components/schemas/Kernel"
      required: [metrics]
      properties:
        metrics: { type: object, additionalProperties: { type: [number, "null"] } }
