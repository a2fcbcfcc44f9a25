openapi: 3.1.0
info:
  title: npuscope
  version: "1"
  description: |
    Upload profiles of Huawei Ascend NPUs; read their linked timelines and analyses.

    Instants are decimal strings of nanoseconds since the epoch; durations are numbers. A key names
    its unit. What is not known is null. Objects may gain keys, and sets of codes, kinds and states
    may grow.

    A parameter that a route does not list is refused. One that takes several values takes them with
    commas or repeated: `step=3,4` or `step=3&step=4`. Any other is refused if it is repeated.

    With `--auth`, a `GET` needs a token with the role `viewer` and any other method the role `editor`,
    unless the operation's `x-role` names another. An `admin` may do all that an `editor` may, and an
    `editor` all that a `viewer` may. With no valid token the status is 401, with too low a role 403,
    and after too many wrong tokens 429.
security:
  - token: []
  - tokenHeader: []
servers:
  - url: /api/v1
components:
  parameters:
    run:
      { name: run, in: path, required: true, schema: { type: string } }
    capture:
      { name: capture, in: path, required: true, schema: { type: string } }
    limit:
      name: limit
      in: query
      description: The most items on a page.
      schema: { type: integer, minimum: 1, maximum: 10000, default: 1000 }
    cursor:
      name: cursor
      in: query
      description: The `next` of the page before.
      schema: { type: string }
    format:
      name: format
      in: query
      description: With `csv`, every row is streamed, whatever `limit` and `cursor` say.
      schema: { enum: [json, csv], default: json }
    sort:
      name: sort
      in: query
      description: A key of the items, with `-` before it to descend. Nulls come last.
      schema: { type: string }
    q:
      name: q
      in: query
      description: Keeps the items that have this in a text, in any letter case.
      schema: { type: string }
    start_ns:
      name: start_ns
      in: query
      description: Keeps what overlaps the time from this instant.
      schema: { $ref: "#/components/schemas/Instant" }
    end_ns:
      name: end_ns
      in: query
      description: Keeps what starts before this instant.
      schema: { $ref: "#/components/schemas/Instant" }
    artifact:
      name: artifact
      in: path
      required: true
      schema: { type: string }
    cluster_rank:
      name: rank
      in: query
      explode: false
      description: Only what concerns one of these ranks.
      schema: { type: array, items: { type: integer } }
    export_form:
      name: form
      in: query
      description: By step as torch_npu writes it, or flat as msprof does.
      schema: { enum: [step, flat], default: step }
    export_device:
      name: device
      in: query
      description: By default the lowest that communicates.
      schema: { type: integer }
    compared_baseline:
      name: baseline
      in: query
      required: true
      description: The run to compare with, by its id or the name of a baseline.
      schema: { type: string }
    compared_run:
      name: run
      in: query
      required: true
      description: The run to judge.
      schema: { type: string }
    threshold_ratio:
      name: threshold_ratio
      in: query
      description: The share of the baseline's figure that a change must pass to count.
      schema: { type: number, minimum: 0, maximum: 100, default: 0.03 }
    registry_device:
      name: device
      in: query
      description: By default the first.
      schema: { type: integer }
    chip:
      name: soc
      in: query
      description: Count cores as on this chip, one of `GET /socs`.
      schema: { type: string }
    cube_count:
      name: cube_cores
      in: query
      description: With `vector_cores`, in place of `soc`.
      schema: { type: integer, minimum: 1 }
    vector_count:
      name: vector_cores
      in: query
      description: 0 where vector work runs on the cube cores.
      schema: { type: integer, minimum: 0 }
    with_labels:
      name: label
      in: query
      description: "`key=value`, or a `key` with any value. A run must have all that are given."
      schema: { type: array, items: { type: string } }
    set:
      name: set
      in: query
      description: "`name=value`: a setting of the analysis."
      schema: { type: array, items: { type: string } }
    wait:
      name: wait
      in: query
      description: Reply when the analysis has ended.
      schema: { type: boolean, default: false }
    task_graph_soc:
      name: soc
      in: query
      description: What if the device were this chip.
      schema: { type: string }
    task_graph_cube_cores:
      name: cube_cores
      in: query
      schema: { type: integer }
    task_graph_vector_cores:
      name: vector_cores
      in: query
      schema: { type: integer }
    value_breaker_bypass:
      name: value_breaker_bypass
      in: query
      description: 1 fuses memory waits that have a notify, 2 those that have none, 3 both.
      schema: { type: integer, minimum: 0, maximum: 3 }
    task_breaker_bypass:
      name: task_breaker_bypass
      in: query
      description: 1 lets a scope pass over streams that have only other tasks in it.
      schema: { type: integer, minimum: 0, maximum: 1 }
    of_ranks:
      name: rank
      in: query
      explode: false
      description: Only these ranks.
      schema: { type: array, items: { type: integer } }
    of_captures:
      name: capture
      in: query
      explode: false
      description: Only these captures.
      schema: { type: array, items: { type: string } }
    timeline_width:
      name: width
      in: query
      description: Pixels across the range.
      schema: { type: integer, minimum: 1, maximum: 16384, default: 1000 }
    timeline_format:
      name: format
      in: query
      description: The version of the reply's shape.
      schema: { type: integer, enum: [1], default: 1 }
    slice_name:
      name: q
      in: query
      description: Part of the name, in any case.
      schema: { type: string }
    slice_kind:
      name: kind
      in: query
      explode: false
      description: Only slices with these roles.
      schema: { type: array, items: { type: string } }
    on_tracks:
      name: track
      in: query
      explode: false
      description: Only on these tracks.
      schema: { type: array, items: { type: integer } }
    in_steps:
      name: step
      in: query
      explode: false
      description: Only in these steps.
      schema: { type: array, items: { type: integer } }
    from_ns:
      name: from_ns
      in: query
      description: Begin at the first match that starts at this instant or beyond it.
      schema: { type: string }
    slice_order:
      name: order
      in: query
      description: The direction in time.
      schema: { enum: [asc, desc], default: asc }
    upload:
      { name: upload, in: path, required: true, schema: { type: string } }
  responses:
    Problem:
      description: The request failed.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    RunReady:
      description: With `wait`, the run once it is ready.
      schema: { $ref: "#/components/schemas/Run" }
    RunQueued:
      description: The run, whose analysis has been queued.
      schema: { $ref: "#/components/schemas/Run" }
    RunFailed:
      description: With `wait`, when the analysis has failed. The body is a problem and the run.
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - $ref: "#/components/schemas/Run"
    NoRoom:
      description: The disk is full. If the upload was stored all the same, the body is the run too.
      content:
        application/problem+json:
          schema:
            anyOf:
              - allOf: [{ $ref: "#/components/schemas/Problem" }, { $ref: "#/components/schemas/Run" }]
              - $ref: "#/components/schemas/Problem"
  schemas:
    Instant:
      description: Nanoseconds since the epoch.
      type: string
      pattern: "^-?[0-9]+$"
    InstantOrNull:
      description: Nanoseconds since the epoch.
      type: [string, "null"]
      pattern: "^-?[0-9]+$"
    Page:
      description: What every list has beside its `items`.
      type: object
      required: all
      properties:
        next: { type: [string, "null"], description: The `cursor` of the next page. }
        total: { type: [integer, "null"], description: The items on all pages. }
    Filter:
      description: Keeps the items that have one of these values. `null` matches an unknown number.
      type: array
      items: { type: string }
    Problem:
      description: RFC 9457.
      type: object
      required: all
      properties:
        type: { type: string }
        title: { type: string }
        status: { type: integer }
        code: { type: string, description: "Stable, for programs." }
        detail: { type: string, description: The cause and the remedy. }
    Failure:
      description: Why a run or capture could not be analysed; null if it could.
      type: [object, "null"]
      required: all
      properties:
        code: { type: string }
        detail: { type: string }
    SettingsPatch:
      description: Settings by name. Those not named stay, and null restores a default.
      type: object
      additionalProperties: { type: [string, number, "null"] }
    Run:
      description: One profiled job. The counts and warnings are those of the published revision.
      type: object
      required: all
      properties:
        id: { type: string }
        name: { type: string }
        labels: { type: object, additionalProperties: { type: string } }
        baselines:
          description: The names that stand for it.
          type: array
          items: { type: string }
        kept: { type: boolean, description: Retention never deletes it. }
        note_count: { type: integer }
        created_ns: { $ref: "#/components/schemas/Instant" }
        revision: { type: integer, description: 0 until the first is published. }
        state:
          description: >
            While it is analysed again it is `queued` or `running`, and the old revision is served.
            If that fails or is cancelled, it is `ready` with an `error`. An upload that has
            expired is `cancelled`.
          enum: [receiving, queued, running, ready, failed, cancelled]
        stage: { enum: [unpacking, reading, concluding, null] }
        progress: { type: number, minimum: 0, maximum: 1, description: Of the analysis. }
        error: { $ref: "#/components/schemas/Failure" }
        warnings:
          description: About the upload as a whole. Each capture has its own.
          type: array
          items: { $ref: "#/components/schemas/Warning" }
        size_bytes: { type: integer, description: "On disk, originals and results." }
        capture_count: { type: integer }
        failed_capture_count: { type: integer }
        rank_count: { type: integer }
        settings:
          description: Those that were set for the latest analysis, as text.
          type: object
          additionalProperties: { type: string }
  securitySchemes:
    token: { type: http, scheme: bearer, description: From `npuscope token create`. }
    tokenHeader:
      type: apiKey
      in: header
      name: Npuscope-Token
      description: The same token, where a proxy needs `Authorization` for its own sign-in.
