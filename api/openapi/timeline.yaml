paths:
  /runs/{run}/captures/{capture}/tracks:
    get:
      tags: [timeline]
      summary: List the tracks of a capture
      description: >
        By process, in the order in which they are shown.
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
                  items: { items: { $ref: "#/components/schemas/Track" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/tracks:
    get:
      tags: [timeline]
      summary: List the tracks of every capture, by process
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/of_ranks"
        - $ref: "#/components/parameters/of_captures"
        - name: detail
          in: query
          description: With false, `processes` is left out.
          schema: { type: boolean, default: true }
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/CaptureTracks" } }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/timeline:
    get:
      tags: [timeline]
      summary: Get what to draw of a capture
      description: >
        The range is by default the whole capture. Tracks times width may be at most 16,777,216.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/start_ns"
        - $ref: "#/components/parameters/end_ns"
        - $ref: "#/components/parameters/timeline_width"
        - $ref: "#/components/parameters/timeline_format"
        - name: tracks
          in: query
          description: Track ids, separated by commas. By default all.
          schema: { type: string }
      responses:
        "200":
          description: The picture.
          content:
            application/json:
              schema:
                allOf: [{ $ref: "#/components/schemas/Viewport" }, { $ref: "#/components/schemas/Drawing" }]
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/timeline:
    get:
      tags: [timeline]
      summary: Get what to draw of many ranks, clocks aligned
      description: >
        The range and the offsets in the reply are on the aligned clock: a capture's own less its
        `clock_offset_ns`. With neither `tracks` nor `activity` it gives all tracks.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/start_ns"
        - $ref: "#/components/parameters/end_ns"
        - $ref: "#/components/parameters/timeline_width"
        - $ref: "#/components/parameters/timeline_format"
        - $ref: "#/components/parameters/of_ranks"
        - $ref: "#/components/parameters/of_captures"
        - name: tracks
          in: query
          description: "`CAPTURE:TRACK`, separated by commas."
          schema: { type: string }
        - name: activity
          in: query
          description: "`CAPTURE` or `CAPTURE:PROCESS`, separated by commas."
          schema: { type: string }
      responses:
        "200":
          description: The picture.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Viewport"
                required: [captures]
                properties:
                  captures: { type: array, items: { $ref: "#/components/schemas/CaptureDrawing" } }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/slices:
    get:
      tags: [timeline]
      summary: Search the slices of a capture
      description: >
        In start order, unless `sort` names a column.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/start_ns"
        - $ref: "#/components/parameters/end_ns"
        - $ref: "#/components/parameters/slice_name"
        - $ref: "#/components/parameters/slice_kind"
        - $ref: "#/components/parameters/on_tracks"
        - $ref: "#/components/parameters/in_steps"
        - $ref: "#/components/parameters/from_ns"
        - $ref: "#/components/parameters/slice_order"
        - $ref: "#/components/parameters/sort"
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/Slice" } }
                  skipped: { type: integer, description: Matches that lie before `from_ns`. }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/slices:
    get:
      tags: [timeline]
      summary: Search the slices of every rank
      description: >
        The order and the instants of the query are on the aligned clock; each `start_ns` of the
        reply is on its capture's own.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/start_ns"
        - $ref: "#/components/parameters/end_ns"
        - $ref: "#/components/parameters/slice_name"
        - $ref: "#/components/parameters/slice_kind"
        - $ref: "#/components/parameters/on_tracks"
        - $ref: "#/components/parameters/in_steps"
        - $ref: "#/components/parameters/from_ns"
        - $ref: "#/components/parameters/slice_order"
        - $ref: "#/components/parameters/of_ranks"
        - $ref: "#/components/parameters/of_captures"
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/RunSlice" } }
                  skipped: { type: integer, description: Matches that lie before `from_ns`. }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/slices/{slice}:
    get:
      tags: [timeline]
      summary: Get one slice with its args and its chain of links
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - { name: slice, in: path, required: true, schema: { type: integer } }
      responses:
        "200":
          description: The slice.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/SliceDetail"
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/links:
    get:
      tags: [timeline]
      summary: List the links of a capture
      description: >
        By the start of the destination. A link is in a window if its arrow is, on a track if
        either end is, and in a step if its destination is. `kind` and `origin` filter like any
        column.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/start_ns"
        - $ref: "#/components/parameters/end_ns"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/on_tracks"
        - $ref: "#/components/parameters/in_steps"
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/Link" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/selection:
    get:
      tags: [timeline]
      summary: Sum up an area of the timeline by name
      description: >
        Each slice counts with its part inside the area. Summary tracks are left out.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/start_ns"
        - $ref: "#/components/parameters/end_ns"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
        - name: tracks
          in: query
          description: Track ids, separated by commas. By default all.
          schema: { type: string }
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/NameTotal" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/selection/flame:
    get:
      tags: [timeline]
      summary: Get the flame graph of an area of the timeline
      description: >
        One item for each path of names, largest first, so a parent comes before its children.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/start_ns"
        - $ref: "#/components/parameters/end_ns"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
        - name: tracks
          in: query
          description: Track ids, separated by commas. By default all.
          schema: { type: string }
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/FlameNode" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/export/trace.json:
    get:
      tags: [timeline]
      summary: Export a capture, or a window of it, as a Chrome trace
      description: >
        With every link as a flow. Times count from `baseTimeNanoseconds`.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/start_ns"
        - $ref: "#/components/parameters/end_ns"
      responses:
        "200":
          description: The trace.
          content:
            application/json:
              schema:
                type: object
                required: [baseTimeNanoseconds, traceEvents]
                properties:
                  baseTimeNanoseconds: { type: number }
                  traceEvents: { type: array }
        default: { $ref: "#/components/responses/Problem" }
components:
  schemas:
    Track:
      description: >
        A thread or stream with slices, or one counter series.
      type: object
      required:
        [id, name, tid, process, process_name, pid, kind, role, device, rows, count, computed,
         summary]
      properties:
        id: { type: integer }
        name: { type: string }
        tid: { type: [string, "null"] }
        process: { type: integer }
        process_name: { type: string }
        pid: { type: string }
        kind: { enum: [slices, counter] }
        role: { type: [string, "null"], description: "That of most of its slices." }
        device: { type: [integer, "null"] }
        rows: { type: integer }
        count: { type: integer, description: "Slices or samples." }
        computed: { type: boolean, description: "Made by npuscope, and left out of the capture's counts." }
        summary: { type: boolean, description: "It restates other tracks, so totals leave it out." }
    Process:
      type: object
      required: [id, pid, name, labels, tracks]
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
      required: [format, start_ns, end_ns, width]
      properties:
        format: { type: integer }
        start_ns: { type: string, pattern: "^-?[0-9]+$" }
        end_ns: { type: string, pattern: "^-?[0-9]+$" }
        width: { type: integer }
    Drawing:
      type: object
      required: [names, tracks]
      properties:
        names: { type: array, items: { type: string } }
        tracks: { type: array, items: { oneOf: [{ $ref: "#/components/schemas/DrawnSlices" }, { $ref: "#/components/schemas/DrawnCounter" }] } }
    DrawnSlices:
      type: object
      required: [track, rows]
      properties:
        track: { type: integer }
        rows: { type: array, items: { $ref: "#/components/schemas/DrawnRow" }, description: "Those with something to draw." }
    DrawnRow:
      description: >
        Parallel arrays, one item per block. A block is one slice, or neighbours that are each
        narrower than a pixel and together narrower than two.
      type: object
      required: [row, start_ns, duration_ns, name, slice, count, busy_ns]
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
      required: [track, time_ns, value, min, max]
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
    CaptureDrawing:
      $ref: "#/components/schemas/Drawing"
      required: [capture, rank, clock_offset_ns, activity]
      properties:
        capture: { type: string }
        rank: { type: [integer, "null"] }
        clock_offset_ns: { type: integer }
        activity: { type: array, items: { $ref: "#/components/schemas/Activity" } }
    Slice:
      description: >
        `role` is one of other, python_function, operator, backward_operator, enqueue, dequeue,
        mark, call, kernel, task, collective, plane_task, device_mark, gpu_call, gpu_kernel,
        gpu_memcpy, gpu_memset, gpu_sync, gpu_other and summary.
      type: object
      required:
        [id, name, category, role, track, row, start_ns, duration_ns, instant, unfinished]
      properties:
        id: { type: integer, description: "Its place in the input." }
        name: { type: string }
        category: { type: [string, "null"] }
        role: { type: string }
        track: { type: integer }
        row: { type: integer }
        start_ns: { type: string, pattern: "^-?[0-9]+$" }
        duration_ns: { type: integer }
        instant: { type: boolean }
        unfinished: { type: boolean, description: "It started and never ended." }
    RunSlice:
      $ref: "#/components/schemas/Slice"
      required: [capture, rank]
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
      required: [self_ns, args, parents, stack, kernel, chain, links]
      properties:
        self_ns: { type: [integer, "null"], description: "Null if it holds over 200,000 slices." }
        args: { type: object }
        parents: { type: array, items: { $ref: "#/components/schemas/Slice" }, description: "Outermost first." }
        stack: { type: array, items: { type: string }, description: "Python frames, innermost first." }
        kernel: { type: [object, "null"], description: "Shapes, types, blocks and `metrics`." }
        chain: { type: array, items: { $ref: "#/components/schemas/ChainHop" }, description: "From the operator to the device." }
        links: { type: array, items: { $ref: "#/components/schemas/Link" }, description: "At most 1,000." }
    Link:
      type: object
      required:
        [kind, origin, src_name, src_ts_ns, dst_name, dst_ts_ns, latency_ns, src_slice, src_track,
         src_row, dst_slice, dst_track, dst_row]
      properties:
        kind: { type: string }
        origin: { enum: [recorded, derived, both] }
        src_name: { type: string }
        src_ts_ns: { type: string, pattern: "^-?[0-9]+$" }
        dst_name: { type: string }
        dst_ts_ns: { type: string, pattern: "^-?[0-9]+$" }
        latency_ns: { type: integer, description: "Negative where the two clocks disagree." }
        src_slice: { type: integer }
        src_track: { type: integer }
        src_row: { type: integer }
        dst_slice: { type: integer }
        dst_track: { type: integer }
        dst_row: { type: integer }
    NameTotal:
      type: object
      required: [name, count, total_ns, self_ns, slice]
      properties:
        name: { type: [string, "null"] }
        count: { type: integer }
        total_ns: { type: integer }
        self_ns: { type: integer }
        slice: { type: integer, description: "The longest." }
    FlameNode:
      $ref: "#/components/schemas/NameTotal"
      required: [id, parent, depth]
      properties:
        id: { type: integer }
        parent: { type: [integer, "null"] }
        depth: { type: integer }
