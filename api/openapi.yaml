openapi: 3.1.0
info:
  title: npuscope
  version: "1"
  description: |
    Upload profiles of Huawei Ascend NPUs; read their linked timelines and analyses.

    Instants are decimal strings of nanoseconds since the epoch; durations are numbers. A key names
    its unit. What is not known is null. Objects may gain keys, and sets of codes, kinds and states
    may grow.

    Lists that take `sort` also take each key of their items as a filter: `step=3`, `rank=0,1`.

    With `--auth`, a `GET` needs a token with the role `viewer` and any other method the role `editor`,
    unless the operation's `x-role` names another. An `admin` may do all that an `editor` may, and an
    `editor` all that a `viewer` may. With no valid token the status is 401, with too low a role 403,
    and after too many wrong tokens 429.
security:
  - token: []
servers:
  - url: /api/v1
paths:
  /session:
    get:
      tags: [access]
      summary: See who the server takes you for
      x-role: public
      security: []
      responses:
        "200":
          description: The caller.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Session" }
        default: { $ref: "#/components/responses/Problem" }
    post:
      tags: [access]
      summary: Sign a browser in
      description: Sets an HttpOnly cookie that stands for the token for up to 30 days.
      x-role: public
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [token]
              properties:
                token: { type: string }
      responses:
        "200":
          description: It is signed in.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Session" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [access]
      summary: Sign a browser out
      x-role: viewer
      responses:
        "204": { description: The cookie is no longer valid. The token still is. }
        default: { $ref: "#/components/responses/Problem" }
  /changes:
    get:
      tags: [access]
      summary: See who changed or deleted what
      description: The newest 100,000 changes, newest first.
      x-role: admin
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/format"
      responses:
        "200":
          description: A page of changes.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Page"
                  - properties:
                      items: { type: array, items: { $ref: "#/components/schemas/RecordedChange" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /metrics:
    get:
      tags: [server]
      summary: Get metrics for Prometheus
      description: Also served at `/metrics`, outside `/api/v1`, where Prometheus looks by default.
      responses:
        "200":
          description: The text format, version 0.0.4.
          content:
            text/plain: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts:
    get:
      tags: [artifacts]
      summary: List the kernel, task-graph and operation-graph dumps of a run
      description: By kind and path. `kind` and `error_code` filter like any column.
      parameters:
        - $ref: "#/components/parameters/run"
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
                  items: { items: { $ref: "#/components/schemas/Artifact" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts/{artifact}:
    get:
      tags: [artifacts]
      summary: Get one artifact with its whole analysis
      description: >
        The keys of `analysis`, and the options that it takes beside those below, depend on the kind;
        the manual's pages on kernels, task graphs and operation graphs list them.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/artifact"
        - name: analysis
          in: query
          description: With false, `analysis` is left out.
          schema: { type: boolean, default: true }
        - { name: soc, in: query, description: "The chip, such as Ascend910B2.", schema: { type: string } }
        - { name: cube_cores, in: query, schema: { type: integer } }
        - { name: vector_cores, in: query, schema: { type: integer } }
      responses:
        "200":
          description: The artifact.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Artifact"
                properties:
                  analysis: { type: [object, "null"], description: Null if it could not be read. }
        default: { $ref: "#/components/responses/Problem" }
  /baselines:
    get:
      tags: [baselines]
      summary: List the names that stand for runs
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
      responses:
        "200":
          description: A page of baselines.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/Baseline" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /baselines/{baseline}:
    parameters:
      - { name: baseline, in: path, required: true, schema: { type: string } }
    get:
      tags: [baselines]
      summary: Get a baseline
      responses:
        "200":
          description: The baseline.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Baseline" }
        default: { $ref: "#/components/responses/Problem" }
    put:
      tags: [baselines]
      summary: Make a name stand for a run, in place of any other
      description: >
        The name then serves wherever a run's id does, except to change, analyse or delete the run.
        It has at most 100 bytes and no space, slash or comma. Retention leaves the run alone.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [run]
              properties:
                run: { type: string, description: "A run that has results, or another baseline." }
      responses:
        "200":
          description: The baseline.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Baseline" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [baselines]
      summary: Remove the name, but not its run
      responses:
        "204": { description: It is gone. }
        default: { $ref: "#/components/responses/Problem" }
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
  /runs/{run}/cluster/ranks:
    get:
      tags: [cluster]
      summary: List the ranks, with their places and what they cost each other
      description: >
        One item for each capture. Times are sums over its steps. The sizes come from the
        metadata.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/cluster_rank"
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
                  items: { items: { $ref: "#/components/schemas/ClusterRank" } }
                  tp_size: { type: [integer, "null"] }
                  dp_size: { type: [integer, "null"] }
                  pp_size: { type: [integer, "null"] }
                  world_size: { type: [integer, "null"] }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/cluster/groups:
    get:
      tags: [cluster]
      summary: List the communication groups
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/cluster_rank"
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
                  items: { items: { $ref: "#/components/schemas/ClusterGroup" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/cluster/collectives:
    get:
      tags: [cluster]
      summary: List the collectives, matched across ranks
      description: >
        In order of start, on the aligned clock. A send and its receive are one item.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/cluster_rank"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/start_ns"
        - $ref: "#/components/parameters/end_ns"
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/ClusterCollective" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/cluster/collectives/{collective}:
    get:
      tags: [cluster]
      summary: Get one collective on every rank
      parameters:
        - $ref: "#/components/parameters/run"
        - { name: collective, in: path, required: true, schema: { type: integer } }
      responses:
        "200":
          description: The collective on every rank.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ClusterCollectiveDetail" }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/slices/{slice}/collective:
    get:
      tags: [cluster]
      summary: Get the collective that a slice is part of
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - { name: slice, in: path, required: true, schema: { type: integer } }
      responses:
        "200":
          description: The collective on every rank.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ClusterCollectiveDetail" }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/cluster/participants:
    get:
      tags: [cluster]
      summary: List each rank's part in each collective
      description: >
        By capture, then start.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/cluster_rank"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/start_ns"
        - $ref: "#/components/parameters/end_ns"
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/ClusterParticipant" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/cluster/links:
    get:
      tags: [cluster]
      summary: List the links between ranks
      description: >
        Totals over the run, in global ranks. Copies within a device are left out.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/cluster_rank"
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
                  items: { items: { $ref: "#/components/schemas/ClusterLink" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/cluster/clocks:
    get:
      tags: [cluster]
      summary: List the hosts' clocks
      description: >
        Where the captures do not name their hosts, ranks whose clocks agree make one item.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/cluster_rank"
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
                  items: { items: { $ref: "#/components/schemas/ClusterClock" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/cluster/blame:
    get:
      tags: [cluster]
      summary: List the causes of waiting
      description: >
        One item for each rank and cause, with the most waiting first.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/cluster_rank"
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
                  items: { items: { $ref: "#/components/schemas/ClusterBlame" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/export/cluster_step_trace_time.csv:
    get:
      tags: [cluster]
      summary: Export every rank's and stage's step time in the vendor's columns
      parameters:
        - $ref: "#/components/parameters/run"
      responses:
        "200":
          description: The vendor's keys and units, and no others.
          content:
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/export/communication_group.json:
    get:
      tags: [cluster]
      summary: Export the groups in the vendor's shape
      parameters:
        - $ref: "#/components/parameters/run"
      responses:
        "200":
          description: The vendor's keys and units, and no others.
          content:
            application/json:
              schema: { type: object }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/export/cluster_communication.json:
    get:
      tags: [cluster]
      summary: Export every rank's operators in the vendor's shape
      parameters:
        - $ref: "#/components/parameters/run"
      responses:
        "200":
          description: The vendor's keys and units, and no others.
          content:
            application/json:
              schema: { type: object }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/export/cluster_communication_matrix.json:
    get:
      tags: [cluster]
      summary: Export the links in global ranks in the vendor's shape
      parameters:
        - $ref: "#/components/parameters/run"
      responses:
        "200":
          description: The vendor's keys and units, and no others.
          content:
            application/json:
              schema: { type: object }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/communication:
    get:
      tags: [communication]
      summary: List the communication operators, with their totals
      description: >
        In order of start. `totals` covers the whole capture, whatever the filters.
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
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/CommunicationOperator" } }
                  totals: { $ref: "#/components/schemas/CommunicationTotals" }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/communication/operators/{operator}:
    get:
      tags: [communication]
      summary: Get one operator with its channels, packet sizes and links
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - { name: operator, in: path, required: true, schema: { type: integer } }
      responses:
        "200":
          description: The operator.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/CommunicationDetail" }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/communication/channels:
    get:
      tags: [communication]
      summary: List the bandwidth of each operator on each channel
      description: >
        Channels that an operator did not use are left out.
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
                  items: { items: { $ref: "#/components/schemas/OperatorChannel" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/communication/sizes:
    get:
      tags: [communication]
      summary: List the bandwidth by packet size
      description: >
        Over the whole capture, smallest first. SDMA lists only packets on no other channel.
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
                  items: { items: { $ref: "#/components/schemas/PacketSize" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/communication/links:
    get:
      tags: [communication]
      summary: List the links of each group
      description: >
        Over the whole capture. `/runs/{run}/cluster/links` has them in global ranks.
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
                  items: { items: { $ref: "#/components/schemas/GroupLink" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/export/communication.json:
    get:
      tags: [communication]
      summary: Export times and bandwidths in the vendor's shape
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/export_form"
        - $ref: "#/components/parameters/export_device"
      responses:
        "200":
          description: The vendor's keys and units, and no others.
          content:
            application/json:
              schema: { type: object, additionalProperties: { type: object } }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/export/communication_matrix.json:
    get:
      tags: [communication]
      summary: Export links in the vendor's shape
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/export_form"
        - $ref: "#/components/parameters/export_device"
      responses:
        "200":
          description: The vendor's keys and units, and no others.
          content:
            application/json:
              schema: { type: object, additionalProperties: { type: object } }
        default: { $ref: "#/components/responses/Problem" }
  /compare:
    get:
      tags: [compare]
      summary: Compare a run with a baseline
      description: >
        Times are per step and device. A difference counts when it passes both the threshold and
        the noise between steps.
      parameters:
        - $ref: "#/components/parameters/compared_baseline"
        - $ref: "#/components/parameters/compared_run"
        - $ref: "#/components/parameters/threshold_ratio"
        - name: kernel_threshold_ratio
          in: query
          description: One kernel that grows by more than this share is a regression too.
          schema: { type: number, minimum: 0, maximum: 100 }
        - name: memory_threshold_ratio
          in: query
          description: A memory peak that grows by more than this share is a regression too.
          schema: { type: number, minimum: 0, maximum: 100 }
      responses:
        "200":
          description: The comparison.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Comparison" }
        default: { $ref: "#/components/responses/Problem" }
  /compare/differences:
    get:
      tags: [compare]
      summary: List every kernel, operator and collective of two runs, the largest change first
      description: Filter by `kind` and `status`.
      parameters:
        - $ref: "#/components/parameters/compared_baseline"
        - $ref: "#/components/parameters/compared_run"
        - $ref: "#/components/parameters/threshold_ratio"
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
                  items: { items: { $ref: "#/components/schemas/TimeDifference" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /trend:
    get:
      tags: [compare]
      summary: List the step time and memory peak of the runs that share labels, oldest first
      parameters:
        - name: label
          in: query
          description: KEY=VALUE, or a KEY with any value. Repeat it to require several.
          schema: { type: string }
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
                  items: { items: { $ref: "#/components/schemas/TrendPoint" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/findings:
    get:
      tags: [findings]
      summary: List what slows the job, largest impact first
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
        - name: lang
          in: query
          description: English or Simplified Chinese.
          schema: { enum: [en, zh], default: en }
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/Finding" } }
                  verdict: { type: string, description: The run in one sentence. }
                  profiled_ns: { type: integer, description: The time that impacts are a share of. }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /settings:
    get:
      tags: [findings]
      summary: List the settings that an analysis takes
      responses:
        "200":
          description: Every setting.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/Setting" } }
        default: { $ref: "#/components/responses/Problem" }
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
  /runs/{run}/health:
    get:
      tags: [inputs]
      summary: Report what was read, lost and repaired, and what the analyses lack
      parameters:
        - $ref: "#/components/parameters/run"
      responses:
        "200":
          description: The health report.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/RunHealth" }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/files:
    get:
      tags: [inputs]
      summary: List the files that belong to no capture
      description: >
        The files of a capture are listed with that capture.
      parameters:
        - $ref: "#/components/parameters/run"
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
                  items: { items: { $ref: "#/components/schemas/InputFile" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/files:
    get:
      tags: [inputs]
      summary: List the files of a capture
      description: >
        With what each is, and what became of it.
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
                  items: { items: { $ref: "#/components/schemas/InputFile" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/statistics/operators:
    get:
      tags: [inputs]
      summary: List operator_details.csv, summed by name
      description: >
        Empty when the timeline has the operators themselves.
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
                  items: { items: { $ref: "#/components/schemas/OperatorStatistic" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/statistics/kernels:
    get:
      tags: [inputs]
      summary: List the rows of op_statistic.csv
      description: >
        Kernel time by operator type, as the profiler summed it.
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
                  items: { items: { $ref: "#/components/schemas/KernelStatistic" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/statistics/calls:
    get:
      tags: [inputs]
      summary: List the rows of api_statistic.csv
      description: >
        Host time by CANN call, as the profiler summed it.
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
                  items: { items: { $ref: "#/components/schemas/CallStatistic" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /socs:
    get:
      tags: [kernels]
      summary: List the chips whose core counts are known
      parameters:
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
                  items: { items: { $ref: "#/components/schemas/Soc" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/kernels:
    get:
      tags: [kernels]
      summary: Get the launch registry of one device
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/registry_device"
        - $ref: "#/components/parameters/chip"
        - $ref: "#/components/parameters/cube_count"
        - $ref: "#/components/parameters/vector_count"
        - name: summary
          in: query
          description: With true, `kernels` is left out.
          schema: { type: boolean, default: false }
      responses:
        "200":
          description: The registry.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Registry" }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/kernels/entries:
    get:
      tags: [kernels]
      summary: List the kernels of that registry, longest total first
      description: >
        `sort=-slack_us` ranks them by the time lost to idle cores.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/registry_device"
        - $ref: "#/components/parameters/chip"
        - $ref: "#/components/parameters/cube_count"
        - $ref: "#/components/parameters/vector_count"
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
                  items: { items: { $ref: "#/components/schemas/RegistryEntry" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/kernels/entries/{entry}:
    get:
      tags: [kernels]
      summary: Get one kernel, with its block dims and artifacts
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/chip"
        - $ref: "#/components/parameters/cube_count"
        - $ref: "#/components/parameters/vector_count"
        - { name: entry, in: path, required: true, schema: { type: integer } }
      responses:
        "200":
          description: The entry.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/RegistryDetail" }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/slices/{slice}/kernel:
    get:
      tags: [kernels]
      summary: Get the registry entry that a slice is a launch of
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/chip"
        - $ref: "#/components/parameters/cube_count"
        - $ref: "#/components/parameters/vector_count"
        - { name: slice, in: path, required: true, schema: { type: integer } }
      responses:
        "200":
          description: The entry.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/RegistryDetail" }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts/{artifact}/blocks:
    get:
      tags: [kernels]
      summary: List the time of each core in an op_profile
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/artifact"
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
                  items: { items: { $ref: "#/components/schemas/OpBlock" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts/{artifact}/metrics:
    get:
      tags: [kernels]
      summary: List each counter of an op_profile, over its cores
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/artifact"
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
                  items: { items: { $ref: "#/components/schemas/OpMetric" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts/{artifact}/instructions:
    get:
      tags: [kernels]
      summary: List the instructions of a simulation, most cycles first
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/artifact"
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
                  items: { items: { $ref: "#/components/schemas/SimulatedInstruction" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts/{artifact}/lines:
    get:
      tags: [kernels]
      summary: List the source lines of a simulation, most cycles first
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/artifact"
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
                  items: { items: { $ref: "#/components/schemas/SimulatedLine" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/memory:
    get:
      tags: [memory]
      summary: List the peak and growth of each component's device memory
      description: >
        The first item of a device is the component that allocates most; live blocks are those at
        its peak.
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
                  items: { items: { $ref: "#/components/schemas/MemorySeries" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/memory/curves:
    get:
      tags: [memory]
      summary: List the same with their curves
      description: >
        Each column of the width keeps its lowest and highest records, so no peak is lost. The
        nearest record beyond each end of the window is included.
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
        - name: width
          in: query
          description: Columns to draw.
          schema: { type: integer, minimum: 1, maximum: 8000, default: 1000 }
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/MemorySeries" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/memory/live:
    get:
      tags: [memory]
      summary: List the blocks that were allocated at the peak, largest first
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
                  items: { items: { $ref: "#/components/schemas/LiveBlock" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/memory/steps:
    get:
      tags: [memory]
      summary: List each component's memory by step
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
                  items: { items: { $ref: "#/components/schemas/MemoryStep" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/memory/modules:
    get:
      tags: [memory]
      summary: List the peak of each CANN module, largest first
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
                  items: { items: { $ref: "#/components/schemas/MemoryModule" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/notes:
    parameters:
      - $ref: "#/components/parameters/run"
    get:
      tags: [notes]
      summary: List a run's notes, oldest first
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
      responses:
        "200":
          description: A page of notes.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/Note" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
    post:
      tags: [notes]
      summary: Add a note
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NoteDraft", required: [text] }
      responses:
        "201":
          description: The note.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Note" }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/notes/{note}:
    parameters:
      - $ref: "#/components/parameters/run"
      - { name: note, in: path, required: true, schema: { type: integer } }
    patch:
      tags: [notes]
      summary: Change a note's text or view
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NoteDraft" }
      responses:
        "200":
          description: The changed note.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Note" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [notes]
      summary: Delete a note
      responses:
        "204": { description: It is gone. }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts/{artifact}/op-graph/functions:
    get:
      tags: [operation graphs]
      summary: List the functions of an operation graph
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/artifact"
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
                  items: { items: { $ref: "#/components/schemas/OpFunction" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts/{artifact}/op-graph/operations:
    get:
      tags: [operation graphs]
      summary: List operations, with their operands and edges
      description: "`function=ID` keeps those of one function."
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/artifact"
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
                  items: { items: { $ref: "#/components/schemas/OpOperation" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts/{artifact}/op-graph/tensors:
    get:
      tags: [operation graphs]
      summary: List tensors, with their producers and consumers
      description: "`function=ID` keeps those of one function."
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/artifact"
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
                  items: { items: { $ref: "#/components/schemas/OpTensor" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts/{artifact}/op-graph/colours:
    get:
      tags: [operation graphs]
      summary: List the colours (subgraphs)
      description: "`function=ID` keeps those of one function."
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/artifact"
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
                  items: { items: { $ref: "#/components/schemas/OpColour" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts/{artifact}/op-graph/signatures:
    get:
      tags: [operation graphs]
      summary: List the distinct signatures of operations
      description: "`function=ID` keeps those of one function."
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/artifact"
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
                  items: { items: { $ref: "#/components/schemas/OpSignature" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts/{artifact}/op-graph/view:
    get:
      tags: [operation graphs]
      summary: Get a piece of one function that is small enough to draw
      description: A colour of several operations is one node unless it is open.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/artifact"
        - name: function
          in: query
          description: The function's id.
          schema: { type: integer, default: 0 }
        - name: focus
          in: query
          description: The index of the operation to start from.
          schema: { type: integer }
        - name: open
          in: query
          description: Colours to give as their operations, such as 3,7.
          schema: { type: string }
        - name: expanded
          in: query
          description: Opens every colour.
          schema: { type: boolean, default: false }
        - name: limit
          in: query
          description: The most nodes to give.
          schema: { type: integer, default: 250, minimum: 1, maximum: 2000 }
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/OpView" }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts/{artifact}/pass-diff/changes:
    get:
      tags: [operation graphs]
      summary: List the operations that a pass removed or added
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/artifact"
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
                  items: { items: { $ref: "#/components/schemas/OpChange" } }
                  before: { $ref: "#/components/schemas/OpPassSide" }
                  after: { $ref: "#/components/schemas/OpPassSide" }
                  kept: { type: integer }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts/{artifact}/pass-diff/opcodes:
    get:
      tags: [operation graphs]
      summary: List what a pass did to each opcode
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/artifact"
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
                  items: { items: { $ref: "#/components/schemas/OpOpcodeChange" } }
                  before: { $ref: "#/components/schemas/OpPassSide" }
                  after: { $ref: "#/components/schemas/OpPassSide" }
                  kept: { type: integer }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts/{artifact}/op-run:
    get:
      tags: [operation graphs]
      summary: Get the figures of a PyPTO run or topology
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/artifact"
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/OpRun" }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts/{artifact}/op-run/tasks:
    get:
      tags: [operation graphs]
      summary: List its tasks, with their dependencies
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/artifact"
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
                  items: { items: { $ref: "#/components/schemas/OpTask" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts/{artifact}/op-run/cores:
    get:
      tags: [operation graphs]
      summary: List its cores
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/artifact"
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
                  items: { items: { $ref: "#/components/schemas/OpCore" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts/{artifact}/op-run/leaves:
    get:
      tags: [operation graphs]
      summary: List its time by leaf function
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/artifact"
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
                  items: { items: { $ref: "#/components/schemas/OpLeaf" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts/{artifact}/op-run/view:
    get:
      tags: [operation graphs]
      summary: Get a piece of its topology that is small enough to draw
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/artifact"
        - name: focus
          in: query
          description: The id of the task to start from.
          schema: { type: integer }
        - name: limit
          in: query
          description: The most nodes to give.
          schema: { type: integer, default: 250, minimum: 1, maximum: 2000 }
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/OpRunView" }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/operators:
    get:
      tags: [operators]
      summary: List time by kernel type, name or shape, or by framework operator
      description: >
        Longest device time first. With `by=operator` the items are operators; otherwise kernels.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
        - name: by
          in: query
          description: What to sum by.
          schema: { enum: [type, name, shape, operator], default: type }
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items:
                    items:
                      anyOf:
                        - $ref: "#/components/schemas/KernelTotal"
                        - $ref: "#/components/schemas/OperatorTotal"
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/originals.zip:
    get:
      tags: [runs]
      summary: Download the files of a run, as they were sent
      description: An archive that was uploaded comes back as the files that it held.
      parameters:
        - $ref: "#/components/parameters/run"
        - name: path
          in: query
          description: Only this file or folder.
          schema: { type: string }
      responses:
        "200":
          description: A zip, streamed.
          content:
            application/zip: {}
        default: { $ref: "#/components/responses/Problem" }
  /imports:
    post:
      tags: [runs]
      summary: Make a run from a folder or file on the server's machine
      description: >
        It must lie below a folder of `--import-root`; links below it are skipped. The reply comes
        once it has been copied.
      x-role: admin
      parameters:
        - $ref: "#/components/parameters/wait"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [path]
              additionalProperties: false
              properties:
                path: { type: string, description: Absolute. }
                name: { type: string }
                labels: { type: object, additionalProperties: { type: string } }
                soc: { type: string }
                settings: { $ref: "#/components/schemas/SettingsPatch" }
      responses:
        "201": { $ref: "#/components/responses/RunReady" }
        "202": { $ref: "#/components/responses/RunQueued" }
        "422": { $ref: "#/components/responses/RunFailed" }
        default: { $ref: "#/components/responses/Problem" }
  /runs:
    get:
      tags: [runs]
      summary: List the runs, newest first
      description: >
        Sorts and filters by `id`, `name`, `created_ns`, `revision`, `state`, `error_code`,
        `size_bytes`, `capture_count`, `rank_count`, `kept` and `note_count`. `q` also searches the
        labels and baselines.
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
        - name: state
          in: query
          description: One or more, with commas between them.
          schema: { type: string }
        - name: label
          in: query
          description: "`key=value`, or a `key` with any value. A run must have all that are given."
          schema: { type: array, items: { type: string } }
      responses:
        "200":
          description: A page of runs.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/Run" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
    post:
      tags: [runs]
      summary: Make a run from an archive or one file
      description: The reply comes only once the upload would survive a power cut.
      parameters:
        - name: name
          in: query
          description: By default `filename`, or else the time.
          schema: { type: string }
        - name: filename
          in: query
          description: The name of a body that is one file.
          schema: { type: string }
        - name: label
          in: query
          description: "`key=value`"
          schema: { type: array, items: { type: string } }
        - name: soc
          in: query
          description: The chip, where the profile does not say.
          schema: { type: string }
        - $ref: "#/components/parameters/set"
        - $ref: "#/components/parameters/wait"
      requestBody:
        required: true
        description: >
          A tar (plain, gzip, zstd or xz), a zip, or one file. It is recognised by its content,
          whatever the `Content-Type`. A multipart form (`curl -F`) can hold one such file, or many
          files with their paths; its other fields count as query parameters.
        content:
          multipart/form-data: {}
          "*/*": {}
      responses:
        "201": { $ref: "#/components/responses/RunReady" }
        "202": { $ref: "#/components/responses/RunQueued" }
        "422": { $ref: "#/components/responses/RunFailed" }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}:
    parameters:
      - $ref: "#/components/parameters/run"
    get:
      tags: [runs]
      summary: Get a run and its progress
      responses:
        "200":
          description: The run.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Run" }
        default: { $ref: "#/components/responses/Problem" }
    patch:
      tags: [runs]
      summary: Rename, label or keep a run
      requestBody:
        description: A merge patch. Labels that it does not name stay, and null removes one.
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                name: { type: string }
                labels: { type: object, additionalProperties: { type: [string, "null"] } }
                kept: { type: boolean }
      responses:
        "200":
          description: The changed run.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Run" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [runs]
      summary: Delete a run, ending any work on it
      responses:
        "204": { description: "It is gone, with its files." }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/analyses:
    post:
      tags: [runs]
      summary: Analyse again, with the same or other settings
      description: >
        Makes a new revision from the original files. The old one is served until then, and stays if
        this fails. An analysis that is under way gives way to this one.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/set"
        - $ref: "#/components/parameters/wait"
      requestBody:
        description: The settings to change, under `settings` or as the body itself.
        content:
          application/json:
            schema:
              type: object
              properties:
                settings: { $ref: "#/components/schemas/SettingsPatch" }
      responses:
        "201": { $ref: "#/components/responses/RunReady" }
        "202": { $ref: "#/components/responses/RunQueued" }
        "422": { $ref: "#/components/responses/RunFailed" }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/cancel:
    post:
      tags: [runs]
      summary: Stop the analysis that is queued or running
      description: The files stay, and so does an earlier revision. With no analysis, nothing changes.
      parameters:
        - $ref: "#/components/parameters/run"
      responses:
        "200":
          description: The run.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Run" }
        default: { $ref: "#/components/responses/Problem" }
  /health:
    get:
      tags: [server]
      summary: See that the server answers
      x-role: public
      security: []
      responses:
        "200":
          description: It does.
          content:
            application/json:
              schema:
                type: object
                required: [status, version]
                properties:
                  status: { const: ok }
                  version: { type: string }
        default: { $ref: "#/components/responses/Problem" }
  /openapi.json:
    get:
      tags: [server]
      summary: Get this document as JSON
      x-role: public
      security: []
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/json:
              schema: { type: object, required: [openapi, paths] }
        default: { $ref: "#/components/responses/Problem" }
  /openapi.yaml:
    get:
      tags: [server]
      summary: Get this document
      x-role: public
      security: []
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/yaml: {}
        default: { $ref: "#/components/responses/Problem" }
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
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/format"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [sql]
              properties:
                sql: { type: string }
      responses:
        "200":
          description: The result. An integer past 2^53 is a string.
          content:
            application/json:
              schema:
                type: object
                required: [run_start_ns, columns, rows]
                properties:
                  run_start_ns: { $ref: "#/components/schemas/Instant" }
                  columns: { type: array, items: { type: string } }
                  rows: { type: array, items: { type: array } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /sql/tables:
    get:
      tags: [sql]
      summary: List the tables that SQL can read
      responses:
        "200":
          description: All of them, in one page.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items:
                    items:
                      type: object
                      required: [name, description, columns]
                      properties:
                        name: { type: string }
                        description: { type: string }
                        columns: { type: array, items: { type: string } }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/steps:
    get:
      tags: [steps]
      summary: List the steps of every rank
      description: >
        By rank, device and step. Instants are on each capture's own clock.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/start_ns"
        - $ref: "#/components/parameters/end_ns"
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/RunStep" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/steps:
    get:
      tags: [steps]
      summary: List where the time of each step went
      description: >
        By device and step. A capture with no step marks has one step, whose number is null.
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
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/Step" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/export/step_trace_time.csv:
    get:
      tags: [steps]
      summary: Export step time in the vendor's columns
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
      responses:
        "200":
          description: One row per device and step, in microseconds.
          content:
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts/{artifact}/task-graph/drawing:
    get:
      tags: [artifacts]
      summary: Get a task graph or an ACL graph, laid out for drawing
      description: >
        Scopes and reasons are those that the optimiser recorded. With no logs, or for a what-if,
        they are recomputed.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/artifact"
        - $ref: "#/components/parameters/task_graph_soc"
        - $ref: "#/components/parameters/task_graph_cube_cores"
        - $ref: "#/components/parameters/task_graph_vector_cores"
        - $ref: "#/components/parameters/value_breaker_bypass"
        - $ref: "#/components/parameters/task_breaker_bypass"
        - { name: lang, in: query, schema: { enum: [en, zh], default: en } }
        - name: graph
          in: query
          description: Before or after fusion. Without the updated graph it is always before.
          schema: { enum: [before, after], default: before }
      responses:
        "200":
          description: The drawing.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/TaskGraphDrawing" }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts/{artifact}/task-graph/unfused-kernels:
    get:
      tags: [artifacts]
      summary: List the kernels that are not fused, with the reason and what to change
      description: By measured time, then node.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/artifact"
        - $ref: "#/components/parameters/task_graph_soc"
        - $ref: "#/components/parameters/task_graph_cube_cores"
        - $ref: "#/components/parameters/task_graph_vector_cores"
        - $ref: "#/components/parameters/value_breaker_bypass"
        - $ref: "#/components/parameters/task_breaker_bypass"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
        - { name: lang, in: query, schema: { enum: [en, zh], default: en } }
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/UnfusedKernel" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/artifacts/{artifact}/task-graph/scopes:
    get:
      tags: [artifacts]
      summary: List the scopes after splitting
      description: In the order of the optimiser.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/artifact"
        - $ref: "#/components/parameters/task_graph_soc"
        - $ref: "#/components/parameters/task_graph_cube_cores"
        - $ref: "#/components/parameters/task_graph_vector_cores"
        - $ref: "#/components/parameters/value_breaker_bypass"
        - $ref: "#/components/parameters/task_breaker_bypass"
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
                  items: { items: { $ref: "#/components/schemas/FusionScope" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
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
  /uploads:
    post:
      tags: [uploads]
      summary: Start a run that comes file by file
      description: The query can stand in for the body, with `key` and the names of `POST /runs`.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                key:
                  type: string
                  description: Clients that give the same key get the same upload while it is open.
                name: { type: string }
                labels: { type: object, additionalProperties: { type: string } }
                soc: { type: string }
                settings: { $ref: "#/components/schemas/SettingsPatch" }
      responses:
        "200":
          description: The open upload that has this `key`, unchanged.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Upload" }
        "201":
          description: A new upload, whose run is `receiving`.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Upload" }
        default: { $ref: "#/components/responses/Problem" }
  /uploads/{upload}:
    parameters:
      - $ref: "#/components/parameters/upload"
    get:
      tags: [uploads]
      summary: See what has arrived, to resume
      x-role: editor
      responses:
        "200":
          description: The upload.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Upload" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [uploads]
      summary: Close an upload
      description: Drops the files that no completion has taken, and a run that was never completed.
      responses:
        "204": { description: It is closed. }
        default: { $ref: "#/components/responses/Problem" }
  /uploads/{upload}/files:
    put:
      tags: [uploads]
      summary: Send a file, or a piece of one
      description: >
        Of a piece that is cut off, what has arrived is kept. With `Content-Encoding: zstd` the body
        is decoded, and offsets, sizes and the hash are those of what it decodes to.
      parameters:
        - $ref: "#/components/parameters/upload"
        - name: path
          in: query
          required: true
          description: The file's path in the profiling folder.
          schema: { type: string }
        - name: offset
          in: query
          description: 0 starts the file anew. Any other must be its `size_bytes` so far.
          schema: { type: integer, minimum: 0, default: 0 }
        - name: size
          in: query
          description: The bytes of the whole file. Until it is given, each piece counts as the last.
          schema: { type: integer, minimum: 0 }
        - name: sha256
          in: query
          description: >
            Of the whole file, checked if this piece is its last. After `hash_mismatch` the file is
            empty again.
          schema: { type: string, pattern: "^[0-9a-fA-F]{64}$" }
      requestBody:
        content:
          "*/*": {}
      responses:
        "200":
          description: The file so far, which would survive a power cut.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/UploadFile" }
        default: { $ref: "#/components/responses/Problem" }
  /uploads/{upload}/complete:
    post:
      tags: [uploads]
      summary: Analyse what has arrived
      description: The upload stays open. Completing it again makes a new revision.
      parameters:
        - $ref: "#/components/parameters/upload"
        - $ref: "#/components/parameters/wait"
        - name: partial
          in: query
          description: >
            Go on without the files that are not whole, such as those that another node is still
            sending. Otherwise they give `upload_incomplete`.
          schema: { type: boolean, default: false }
      responses:
        "201": { $ref: "#/components/responses/RunReady" }
        "202": { $ref: "#/components/responses/RunQueued" }
        "422": { $ref: "#/components/responses/RunFailed" }
        default: { $ref: "#/components/responses/Problem" }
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
      description: Only what concerns one of these ranks, with commas between them.
      schema: { type: string }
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
      description: Only these ranks, separated by commas.
      schema: { type: string }
    of_captures:
      name: capture
      in: query
      description: Only these captures, separated by commas.
      schema: { type: string }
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
      description: Only slices with these roles, separated by commas.
      schema: { type: string }
    on_tracks:
      name: track
      in: query
      description: Only on these tracks, separated by commas.
      schema: { type: string }
    in_steps:
      name: step
      in: query
      description: Only in these steps, separated by commas.
      schema: { type: string }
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
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Run" }
    RunQueued:
      description: The run, whose analysis has been queued.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Run" }
    RunFailed:
      description: With `wait`, when the analysis has failed. The body is a problem and the run.
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Problem"
              - $ref: "#/components/schemas/Run"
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
      description: One page of a list.
      type: object
      required: [items, next]
      properties:
        items: { type: array }
        next: { type: [string, "null"], description: The `cursor` of the next page. }
        total: { type: [integer, "null"], description: The items on all pages. }
    Problem:
      description: RFC 9457.
      type: object
      required: [type, title, status, code, detail]
      properties:
        type: { type: string }
        title: { type: string }
        status: { type: integer }
        code: { type: string, description: "Stable, for programs." }
        detail: { type: string, description: The cause and the remedy. }
    Failure:
      description: Why a run or capture could not be analysed; null if it could.
      type: [object, "null"]
      required: [code, detail]
      properties:
        code: { type: string }
        detail: { type: string }
    Warning:
      description: Something that was skipped or repaired.
      type: object
      required: [code, count, message, file, offset]
      properties:
        code: { type: string }
        count: { type: integer }
        message: { type: string }
        file: { type: [string, "null"], description: Its path in the upload. }
        offset: { type: [integer, "null"], description: The first byte concerned. }
    Session:
      type: object
      required: [needs_token, name, role]
      properties:
        needs_token: { type: boolean, description: Whether the server runs with `--auth`. }
        name: { type: [string, "null"], description: The token's. }
        role:
          enum: [viewer, editor, admin, null]
          description: Null until signed in. Without `--auth` everyone is an admin.
    RecordedChange:
      type: object
      required: [time_ns, who, address, action, detail, run, run_name, status]
      properties:
        time_ns: { $ref: "#/components/schemas/Instant" }
        who:
          type: [string, "null"]
          description: A token's name, or `local:ACCOUNT` for a command run on the server.
        address: { type: [string, "null"], description: Where the connection came from. }
        action: { type: string, description: "The method and path, or the command." }
        detail: { type: [string, "null"], description: The first 1000 bytes of a JSON body. }
        run: { type: [string, "null"] }
        run_name: { type: [string, "null"], description: As it was before the change. }
        status: { type: [integer, "null"], description: The status of the reply. }
    Artifact:
      type: object
      required: [id, path, kind, error, summary, has_timeline, warnings]
      properties:
        id: { type: string }
        path: { type: string, description: Its file or folder in the upload. }
        kind:
          type: string
          description: >
            kernel_object, kernel_companion, saved_launch, op_profile, simulation, task_graph,
            acl_graph, op_graph, op_run, op_topology or pass_diff.
        error: { $ref: "#/components/schemas/Failure" }
        summary: { type: [string, "null"] }
        has_timeline:
          type: boolean
          description: The routes for tracks, timeline, slices and links then take its id as a capture's.
        warnings: { type: array, items: { $ref: "#/components/schemas/Warning" } }
    Baseline:
      type: object
      required: [name, run, run_name, set_ns]
      properties:
        name: { type: string }
        run: { type: string }
        run_name: { type: string }
        set_ns: { $ref: "#/components/schemas/Instant" }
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
    ClusterRank:
      description: A capture among the others.
      type: object
      required:
        [capture, rank, host, stage, tp_index, dp_index, pp_index, clock, clock_offset_ns, steps,
         duration_ns, computing_ns, exposed_communication_ns, free_ns, excess_computing_ns,
         excess_free_ns, wait_ns, caused_wait_ns, blamed_wait_ns, late_count, straggler_votes,
         sdma_gb_per_s, rdma_gb_per_s, is_slow, is_stuck, last_collective, last_collective_name]
      properties:
        capture: { type: string }
        rank: { type: [integer, "null"] }
        host:
          type: [string, "null"]
          description: "The id of its host, where the capture has one."
        stage:
          type: [integer, "null"]
          description: "Ranks of one pipeline stage are each other's peers."
        tp_index: { type: [integer, "null"] }
        dp_index: { type: [integer, "null"] }
        pp_index: { type: [integer, "null"] }
        clock: { type: [integer, "null"], description: "An id of the clocks." }
        clock_offset_ns:
          type: integer
          description: "What views across ranks subtract from its instants."
        steps: { type: integer }
        duration_ns: { type: [integer, "null"] }
        computing_ns: { type: [integer, "null"] }
        exposed_communication_ns: { type: [integer, "null"] }
        free_ns: { type: [integer, "null"] }
        excess_computing_ns:
          type: [integer, "null"]
          description: "Beyond the median of its peers, step by step."
        excess_free_ns:
          type: [integer, "null"]
          description: "The same for idle time, with the gaps between steps."
        wait_ns: { type: integer, description: "That it spent waiting for others." }
        caused_wait_ns:
          type: integer
          description: "That others spent waiting for it to arrive."
        blamed_wait_ns:
          type: integer
          description: "The exposed waiting that was followed back to it."
        late_count:
          type: integer
          description: "Collectives in which it was the last to arrive."
        straggler_votes: { type: integer, description: "Those in which it was late beyond chance." }
        sdma_gb_per_s: { type: [number, "null"] }
        rdma_gb_per_s: { type: [number, "null"] }
        is_slow: { type: boolean }
        is_stuck: { type: boolean, description: "It is in a collective that never ended." }
        last_collective:
          type: [integer, "null"]
          description: "The id of the last one that it entered."
        last_collective_name: { type: [string, "null"] }
    ClusterGroup:
      description: Ranks that communicate with each other.
      type: object
      required:
        [id, hash, identifier, role, size, ranks, uploaded_ranks, has_collectives, has_p2p,
         collectives, transfer_ns, wait_ns]
      properties:
        id: { type: integer }
        hash:
          type: string
          description: >
            Only three digits where the capture holds no more. For NCCL, the group's name.
        identifier: { type: [string, "null"] }
        role: { type: [string, "null"], description: "tp, dp, pp, default_group..." }
        size: { type: [integer, "null"] }
        ranks:
          type: array
          items: { type: integer }
          description: "Its members where the metadata lists them, else those uploaded."
        uploaded_ranks: { type: array, items: { type: integer } }
        has_collectives: { type: boolean }
        has_p2p: { type: boolean }
        collectives: { type: integer }
        transfer_ns: { type: integer }
        wait_ns: { type: integer, description: "Summed over its ranks." }
    ClusterCollective:
      description: One call across its ranks, or a send with its receive.
      type: object
      required:
        [id, name, type, group, group_hash, role, step, sequence, ranks, members, missing, state,
         size_bytes, data_type, start_ns, end_ns, transfer_ns, typical_transfer_ns, is_outlier,
         includes_waiting, algorithm_gb_per_s, bus_gb_per_s, wait_ns, longest_wait_ns, late_rank,
         late_capture, cause, blame, root_rank]
      properties:
        id: { type: integer }
        name: { type: [string, "null"] }
        type: { type: string, description: "allreduce, allgather, send..." }
        group: { type: integer }
        group_hash: { type: string }
        role: { type: [string, "null"] }
        step: { type: [integer, "null"] }
        sequence: { type: integer, description: "Its number within the group." }
        ranks: { type: [integer, "null"], description: "How many take part." }
        members: { type: integer, description: "How many of them were found." }
        missing: { type: integer, description: "How many were uploaded and lack it." }
        state: { type: string, description: "matched, alone, incomplete, mismatched or hung." }
        size_bytes: { type: [integer, "null"], description: "The whole buffer." }
        data_type: { type: [string, "null"] }
        start_ns: { $ref: "#/components/schemas/Instant" }
        end_ns: { $ref: "#/components/schemas/Instant" }
        transfer_ns: { type: integer, description: "The shortest time that a member spent in it." }
        typical_transfer_ns:
          type: [integer, "null"]
          description: "The median of its type, size and number of ranks."
        is_outlier:
          type: boolean
          description: "Its transfer time is far from the others of its kind."
        includes_waiting:
          type: boolean
          description: "A member was not found, so the transfer time may be too long."
        algorithm_gb_per_s: { type: [number, "null"], description: "Size over transfer time." }
        bus_gb_per_s:
          type: [number, "null"]
          description: "The same, scaled as nccl-tests does."
        wait_ns: { type: [integer, "null"], description: "Summed over its members." }
        longest_wait_ns: { type: [integer, "null"] }
        late_rank: { type: [integer, "null"] }
        late_capture: { type: [string, "null"] }
        cause:
          type: [string, "null"]
          description: >
            Why that rank was late: computing, host, transfer, stage, unknown or held_up.
        blame:
          type: [integer, "null"]
          description: "The id of the cause at the end of its chain."
        root_rank: { type: [integer, "null"], description: "The rank at the end of its chain." }
    ClusterCollectiveDetail:
      description: A collective with its members and its chain.
      $ref: "#/components/schemas/ClusterCollective"
      type: object
      required:
        [participants, missing_ranks, chain]
      properties:
        participants: { type: array, items: { $ref: "#/components/schemas/ClusterParticipant" } }
        missing_ranks:
          type: array
          items: { type: integer }
          description: "Uploaded ranks that never arrived."
        chain: { type: array, items: { $ref: "#/components/schemas/ClusterHop" } }
    ClusterParticipant:
      description: One rank's part in a collective.
      type: object
      required:
        [collective, capture, rank, slice, name, start_ns, own_start_ns, duration_ns, wait_ns,
         transfer_ns, element_count, data_type, is_late, is_straggler]
      properties:
        collective: { type: integer }
        capture: { type: string }
        rank: { type: [integer, "null"] }
        slice: { type: [integer, "null"] }
        name: { type: [string, "null"] }
        start_ns: { $ref: "#/components/schemas/Instant", description: "On the aligned clock." }
        own_start_ns:
          $ref: "#/components/schemas/Instant"
          description: "On its capture's clock."
        duration_ns: { type: integer }
        wait_ns: { type: [integer, "null"] }
        transfer_ns: { type: [integer, "null"] }
        element_count: { type: [integer, "null"] }
        data_type: { type: [string, "null"] }
        is_late: { type: boolean, description: "It arrived last." }
        is_straggler: { type: boolean, description: "It was late beyond chance." }
    ClusterHop:
      description: One rank waiting for another. A chain runs from the victim to the cause.
      type: object
      required:
        [collective, name, role, step, waiting_rank, waiting_capture, late_rank, late_capture,
         wait_ns, cause]
      properties:
        collective: { type: integer }
        name: { type: string }
        role: { type: [string, "null"] }
        step: { type: [integer, "null"] }
        waiting_rank: { type: [integer, "null"] }
        waiting_capture: { type: string }
        late_rank: { type: [integer, "null"] }
        late_capture: { type: string }
        wait_ns: { type: integer }
        cause: { type: string, description: "held_up, until the last hop." }
    ClusterLink:
      description: What one rank moved to or from another.
      type: object
      required:
        [src, dst, transport, capture, group, size_bytes, transit_ns, bandwidth_gb_per_s,
         relative_speed, is_slow]
      properties:
        src:
          type: [integer, "null"]
          description: "The rank that recorded it, even where it read from the other."
        dst:
          type: [integer, "null"]
          description: "Null if the members of the group are not known."
        transport: { type: [string, "null"], description: "HCCS, RDMA, PCIE, SIO..." }
        capture: { type: string }
        group: { type: integer, description: "The group that used it most." }
        size_bytes: { type: integer }
        transit_ns: { type: integer }
        bandwidth_gb_per_s: { type: [number, "null"] }
        relative_speed:
          type: [number, "null"]
          description: "Against like transfers on other links: 1 is usual."
        is_slow: { type: boolean }
    ClusterClock:
      description: A host's clock against that of the lowest rank.
      type: object
      required:
        [id, host, ranks, offset_ns, error_ns, samples, drift_ns, is_applied, steps]
      properties:
        id: { type: integer }
        host: { type: [string, "null"] }
        ranks: { type: array, items: { type: integer } }
        offset_ns:
          type: [integer, "null"]
          description: "How far it is ahead. Null if no collective ties it to the first."
        error_ns:
          type: [integer, "null"]
          description: "The median absolute deviation, summed over the hosts on the way."
        samples: { type: integer }
        drift_ns:
          type: [integer, "null"]
          description: "The offset in its last step less that in its first."
        is_applied: { type: boolean }
        steps: { type: array, items: { $ref: "#/components/schemas/ClusterClockStep" } }
    ClusterClockStep:
      description: The offset in one step.
      type: object
      required:
        [step, offset_ns]
      properties:
        step: { type: integer }
        offset_ns: { type: integer }
    ClusterBlame:
      description: Where chains of waiting end.
      type: object
      required:
        [id, capture, rank, cause, wait_ns, collectives, name, idle_cause, call_site, slice,
         own_start_ns, own_end_ns, kernels, chain]
      properties:
        id: { type: integer }
        capture: { type: string }
        rank: { type: [integer, "null"] }
        cause: { type: string, description: "computing, host, transfer, stage or unknown." }
        wait_ns: { type: integer, description: "Summed over ranks, without what kernels hid." }
        collectives: { type: integer }
        name:
          type: [string, "null"]
          description: "The kernel, the host's operator or the long collective."
        idle_cause: { type: [string, "null"], description: "For a host, as in the idle gaps." }
        call_site: { type: [string, "null"] }
        slice: { type: [integer, "null"] }
        own_start_ns:
          $ref: "#/components/schemas/Instant"
          description: "Where its chain ends, on its capture's clock."
        own_end_ns: { $ref: "#/components/schemas/Instant" }
        kernels: { type: array, items: { $ref: "#/components/schemas/ClusterKernel" } }
        chain: { type: array, items: { $ref: "#/components/schemas/ClusterHop" } }
    ClusterKernel:
      description: A kernel that took a rank longer than a typical peer.
      type: object
      required:
        [name, excess_ns, ratio, slice]
      properties:
        name: { type: [string, "null"] }
        excess_ns: { type: integer }
        ratio: { type: [number, "null"], description: "Null if the peer does not run it." }
        slice: { type: [integer, "null"] }
    CommunicationOperator:
      description: >
        A collective, send or receive. Times are the vendor's, of the master plane, unless critical.
      type: object
      required:
        [id, name, type, is_p2p, group, group_hash, step, device, slice, start_ns, duration_ns,
         elapse_ns, transit_ns, wait_ns, synchronization_ns, idle_ns, wait_ratio,
         synchronization_ratio, master_plane, critical_plane, critical_transit_ns, critical_wait_ns,
         critical_synchronization_ns, critical_idle_ns, element_count, data_type, algorithm,
         size_bytes, transit_bytes, lost_bytes, unclassified_bytes, irregular_runs,
         unaligned_copies, origin]
      properties:
        id: { type: integer }
        name: { type: [string, "null"] }
        type:
          type: string
          description: "The true one: allreduce, reducescatter, alltoallv, send, batchsendrecv..."
        is_p2p: { type: boolean }
        group: { type: [string, "null"], description: "The group's identifier." }
        group_hash:
          type: [string, "null"]
          description: "Its hash; else the hash's last three digits; for NCCL the group's name."
        step: { type: [integer, "null"] }
        device: { type: [integer, "null"] }
        slice: { type: [integer, "null"] }
        start_ns: { $ref: "#/components/schemas/InstantOrNull", description: "As on the timeline." }
        duration_ns: { type: [integer, "null"], description: "As on the timeline." }
        elapse_ns: { type: [integer, "null"] }
        transit_ns: { type: [integer, "null"], description: "Moving data." }
        wait_ns: { type: [integer, "null"], description: "Waiting for other ranks." }
        synchronization_ns:
          type: [integer, "null"]
          description: "The part of the wait before the first transfer."
        idle_ns:
          type: [integer, "null"]
          description: "Elapse less transit and wait. It can be negative."
        wait_ratio: { type: [number, "null"] }
        synchronization_ratio: { type: [number, "null"] }
        master_plane: { type: [integer, "null"] }
        critical_plane:
          type: [integer, "null"]
          description: "The one with the most transit and wait."
        critical_transit_ns: { type: [integer, "null"] }
        critical_wait_ns: { type: [integer, "null"] }
        critical_synchronization_ns: { type: [integer, "null"] }
        critical_idle_ns: { type: [integer, "null"] }
        element_count: { type: [integer, "null"] }
        data_type: { type: [string, "null"] }
        algorithm: { type: [string, "null"] }
        size_bytes:
          type: [integer, "null"]
          description: "The element count times the width of the data type."
        transit_bytes:
          type: [integer, "null"]
          description: "Moved to or from other ranks, on all planes."
        lost_bytes:
          type: [integer, "null"]
          description: "Dropped by the vendor's rules for RDMA runs."
        unclassified_bytes:
          type: [integer, "null"]
          description: "Of copies with a transport that the vendor ignores, such as UB."
        irregular_runs:
          type: [integer, "null"]
          description: "RDMA runs that are open, go to several peers or swallow a transfer."
        unaligned_copies:
          type: [integer, "null"]
          description: "Remote copies over 512 bytes that are no multiple of 512."
        origin:
          enum: [tasks, vendor, operator]
          description: "What the figures come from. An operator alone gives only elapse."
    CommunicationDetail:
      description: An operator with its parts.
      $ref: "#/components/schemas/CommunicationOperator"
      type: object
      required: [channels, links]
      properties:
        channels: { type: array, items: { $ref: "#/components/schemas/ChannelDetail" } }
        links: { type: array, items: { $ref: "#/components/schemas/CommunicationLink" } }
    CommunicationTotals:
      description: Sums over a capture. What none of its operators tells is null.
      type: object
      required:
        [operators, elapse_ns, transit_ns, wait_ns, synchronization_ns, idle_ns, wait_ratio,
         synchronization_ratio, critical_transit_ns, critical_wait_ns, critical_idle_ns, lost_bytes,
         unclassified_bytes, channels, types]
      properties:
        operators: { type: integer }
        elapse_ns: { type: integer }
        transit_ns: { type: [integer, "null"], description: "Moving data." }
        wait_ns: { type: [integer, "null"], description: "Waiting for other ranks." }
        synchronization_ns:
          type: [integer, "null"]
          description: "The part of the wait before the first transfer."
        idle_ns:
          type: [integer, "null"]
          description: "Elapse less transit and wait. It can be negative."
        wait_ratio: { type: [number, "null"] }
        synchronization_ratio: { type: [number, "null"] }
        critical_transit_ns: { type: [integer, "null"] }
        critical_wait_ns: { type: [integer, "null"] }
        critical_idle_ns: { type: [integer, "null"] }
        lost_bytes: { type: [integer, "null"] }
        unclassified_bytes: { type: [integer, "null"] }
        channels: { type: array, items: { $ref: "#/components/schemas/ChannelTotal" } }
        types: { type: array, items: { $ref: "#/components/schemas/CommunicationTypeTotal" } }
    CommunicationTypeTotal:
      description: The operators of one type.
      type: object
      required: [type, operators, elapse_ns, size_bytes]
      properties:
        type: { type: string }
        operators: { type: integer }
        elapse_ns: { type: integer }
        size_bytes: { type: [integer, "null"] }
    Channel:
      description: Transfers over one kind of connection.
      type: object
      required: [channel, transit_bytes, transit_ns, bandwidth_gb_per_s, large_packet_ratio]
      properties:
        channel:
          enum: [RDMA, HCCS, PCIE, SDMA, SIO]
          description: "SDMA includes HCCS, PCIE and SIO."
        transit_bytes: { type: integer }
        transit_ns: { type: integer, description: "Summed over parallel planes." }
        bandwidth_gb_per_s: { type: [number, "null"], description: "The mean per link." }
        large_packet_ratio:
          type: [number, "null"]
          description: "Packets over 0.5 MB for RDMA, else 32 MB. Always 0 for SDMA."
    ChannelTotal:
      description: A channel over a whole capture.
      $ref: "#/components/schemas/Channel"
      type: object
      required: [packets]
      properties:
        packets: { type: integer }
    OperatorChannel:
      description: A channel of one operator.
      $ref: "#/components/schemas/Channel"
      type: object
      required: [operator]
      properties:
        operator: { type: integer, description: "The operator's `id`." }
    ChannelDetail:
      description: A channel of one operator, with its packets.
      $ref: "#/components/schemas/OperatorChannel"
      type: object
      required: [sizes]
      properties:
        sizes: { type: array, items: { $ref: "#/components/schemas/PacketSize" } }
    PacketSize:
      description: The packets of one size on one channel.
      type: object
      required: [channel, size_bytes, packets, transit_ns, bandwidth_gb_per_s]
      properties:
        channel: { type: string }
        size_bytes: { type: integer, description: "Of one packet." }
        packets: { type: integer }
        transit_ns: { type: integer }
        bandwidth_gb_per_s: { type: [number, "null"] }
    CommunicationLink:
      description: Transfers between two places in a group.
      type: object
      required: [src_rank, dst_rank, transport, transit_bytes, transit_ns, bandwidth_gb_per_s]
      properties:
        src_rank:
          type: integer
          description: "The recording rank, even where it reads from the other."
        dst_rank: { type: integer }
        transport:
          type: [string, "null"]
          description: "Of the last transfer: LOCAL, HCCS, PCIE, SIO, RDMA..."
        transit_bytes: { type: integer }
        transit_ns: { type: integer }
        bandwidth_gb_per_s: { type: [number, "null"] }
    GroupLink:
      description: A link over a whole capture.
      $ref: "#/components/schemas/CommunicationLink"
      type: object
      required: [device, group_hash]
      properties:
        device: { type: [integer, "null"] }
        group_hash: { type: [string, "null"] }
    Comparison:
      type: object
      required:
        [verdict, reason, detail, baseline, run, threshold_ratio, kernel_threshold_ratio,
         memory_threshold_ratio, gates, notes, step_time, parts, causes, kernels, operators,
         host_operators, communication, memory, settings]
      properties:
        verdict: { $ref: "#/components/schemas/ComparisonVerdict" }
        reason: { $ref: "#/components/schemas/ComparisonReason" }
        detail: { type: string }
        baseline: { $ref: "#/components/schemas/ComparedRun" }
        run: { $ref: "#/components/schemas/ComparedRun" }
        threshold_ratio: { type: number }
        kernel_threshold_ratio: { type: [number, "null"] }
        memory_threshold_ratio: { type: [number, "null"] }
        gates:
          description: What the verdict rests on. It is that of the worst.
          type: array
          items:
            type: object
            required: [name, verdict, reason, detail]
            properties:
              name: { type: string, enum: [step_time, kernels, memory] }
              verdict: { $ref: "#/components/schemas/ComparisonVerdict" }
              reason: { $ref: "#/components/schemas/ComparisonReason" }
              detail: { type: string }
        notes:
          description: What makes the runs less comparable.
          type: array
          items:
            type: object
            required: [code, message]
            properties:
              code: { type: string }
              message: { type: string }
        step_time:
          $ref: "#/components/schemas/TimeDifference"
          description: The median, with the gap before each step. All other times are means.
        parts: { type: array, items: { $ref: "#/components/schemas/TimeDifference" } }
        causes:
          description: Up to three that explain a change of step time.
          type: array
          items: { $ref: "#/components/schemas/TimeDifference" }
        kernels: { $ref: "#/components/schemas/DifferenceGroup" }
        operators: { $ref: "#/components/schemas/DifferenceGroup" }
        host_operators: { $ref: "#/components/schemas/DifferenceGroup" }
        communication: { $ref: "#/components/schemas/DifferenceGroup" }
        memory: { type: array, items: { $ref: "#/components/schemas/MemoryDifference" } }
        settings:
          description: The versions and settings that differ. Null where a run does not state one.
          type: array
          items:
            type: object
            required: [name, baseline, run]
            properties:
              name: { type: string }
              baseline: { type: [string, "null"] }
              run: { type: [string, "null"] }
    ComparisonVerdict: { type: string, enum: [regressed, improved, unchanged, inconclusive] }
    ComparisonReason:
      type: string
      enum:
        [step_time, mean_step_time, kernel, memory, within_threshold, noise_unknown, within_noise,
         too_noisy, uneven_steps, no_steps, not_measured]
    ComparedRun:
      type: object
      required: [reference, id, name, platform, steps, ranks]
      properties:
        reference: { type: string, description: "As it was asked for." }
        id: { type: [string, "null"] }
        name: { type: [string, "null"] }
        platform: { type: string, enum: [npu, gpu] }
        steps: { type: integer, description: "Those with work on a device." }
        ranks: { type: integer }
    TimeDifference:
      type: object
      required: [name, status, baseline_ns, run_ns, change_ns, change_ratio, noise_ns]
      properties:
        name: { type: [string, "null"] }
        status:
          type: string
          enum: [slower, faster, new, gone, unchanged, inconclusive]
          description: Inconclusive is past the threshold, but not known to be past the noise.
        baseline_ns: { type: [integer, "null"] }
        run_ns: { type: [integer, "null"] }
        change_ns: { type: [integer, "null"] }
        change_ratio: { type: [number, "null"] }
        noise_ns:
          type: [integer, "null"]
          description: Half the 95% confidence interval of the change. Null if it is unknown.
        kind: { type: string, enum: [kernel, operator, host_operator, communication] }
        baseline_count: { type: [number, "null"], description: "Calls per step and device." }
        run_count: { type: [number, "null"] }
    DifferenceGroup:
      description: How many have each status, and the 20 largest that are not unchanged.
      type: object
      required: [largest, slower, faster, new, gone, unchanged, inconclusive]
      properties:
        largest: { type: array, items: { $ref: "#/components/schemas/TimeDifference" } }
        slower: { type: integer }
        faster: { type: integer }
        new: { type: integer }
        gone: { type: integer }
        unchanged: { type: integer }
        inconclusive: { type: integer }
    MemoryDifference:
      description: The peak of the device with the most.
      type: object
      required: [name, status, baseline_bytes, run_bytes, change_bytes, change_ratio]
      properties:
        name: { type: string, enum: [peak_allocated, peak_reserved] }
        status: { type: string, enum: [larger, smaller, unchanged, inconclusive] }
        baseline_bytes: { type: [integer, "null"] }
        run_bytes: { type: [integer, "null"] }
        change_bytes: { type: [integer, "null"] }
        change_ratio: { type: [number, "null"] }
    TrendPoint:
      description: One run. Its figures are null if it has none, or has to be rebuilt first.
      type: object
      required:
        [id, name, created_ns, steps, ranks, step_time_ns, noise_ns, mean_step_time_ns,
         before_step_ns, computing_ns, exposed_communication_ns, free_ns,
         overlapped_communication_ns, peak_allocated_bytes, peak_reserved_bytes]
      properties:
        id: { type: string }
        name: { type: [string, "null"] }
        created_ns: { $ref: "#/components/schemas/Instant" }
        steps: { type: [integer, "null"] }
        ranks: { type: [integer, "null"] }
        step_time_ns: { type: [integer, "null"], description: "The median." }
        noise_ns: { type: [integer, "null"], description: "Half its 95% confidence interval." }
        mean_step_time_ns: { type: [integer, "null"] }
        before_step_ns: { type: [integer, "null"] }
        computing_ns: { type: [integer, "null"] }
        exposed_communication_ns: { type: [integer, "null"] }
        free_ns: { type: [integer, "null"] }
        overlapped_communication_ns: { type: [integer, "null"] }
        peak_allocated_bytes: { type: [integer, "null"] }
        peak_reserved_bytes: { type: [integer, "null"] }
    Finding:
      description: One cause, however many ranks it shows on.
      type: object
      required:
        [id, code, severity, impact_ns, impact_ratio, title, detail, action, subject, evidence]
      properties:
        id: { type: integer, description: "Its place in the ranking." }
        code: { type: string }
        severity: { enum: [info, low, medium, high, critical] }
        impact_ns:
          type: integer
          description: >
            The wall-clock time that a fix could take off the profiled part of the job.
        impact_ratio: { type: [number, "null"], description: "Of `profiled_ns`." }
        title: { type: string }
        detail: { type: string }
        action: { type: [string, "null"] }
        subject: { type: object, additionalProperties: true }
        evidence: { type: array, items: { $ref: "#/components/schemas/Evidence" } }
    Evidence:
      description: A view that shows the finding. Instants are on the capture's own clock.
      type: object
      required: [kind, label, capture, rank, slices, start_ns, end_ns, step, collective, src, dst, item]
      properties:
        kind:
          type: string
          description: >
            slices, range, step, collective, link, clocks, communication, idle, operators, memory,
            kernels, or artifact, whose id is then in `capture`.
        label: { type: string }
        capture: { type: [string, "null"] }
        rank: { type: [integer, "null"] }
        slices: { type: array, items: { type: integer } }
        start_ns: { $ref: "#/components/schemas/InstantOrNull" }
        end_ns: { $ref: "#/components/schemas/InstantOrNull" }
        step: { type: [integer, "null"] }
        collective:
          type: [integer, "null"]
          description: >
            Its `id` among the collectives across ranks.
        src: { type: [integer, "null"] }
        dst: { type: [integer, "null"] }
        item: { type: [string, "null"], description: What to select on the page. }
    Setting:
      description: Something that a user can change about the analysis of a run.
      type: object
      required: [name, type, default, minimum, maximum, description]
      properties:
        name: { type: string }
        type: { enum: [string, integer, number] }
        default: { type: [string, number] }
        minimum: { type: [integer, "null"] }
        maximum: { type: [integer, "null"] }
        description: { type: string }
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
    RunHealth:
      description: How far a run's results can be trusted.
      type: object
      required:
        [status, ranks, issues, analyses, captures, files_by_use, unused_files]
      properties:
        status:
          enum: [ok, warning, error]
          description: "The severity of the worst issue."
        ranks: { $ref: "#/components/schemas/HealthRanks" }
        issues:
          type: array
          items: { $ref: "#/components/schemas/HealthIssue" }
          description: "One for each code, worst first."
        analyses:
          type: array
          items: { $ref: "#/components/schemas/HealthAnalysis" }
          description: "One for each analysis."
        captures:
          type: array
          items: { $ref: "#/components/schemas/HealthCapture" }
          description: "By rank."
        files_by_use:
          type: object
          additionalProperties: { type: integer }
          description: "How many files had each use."
        unused_files:
          type: array
          items: { $ref: "#/components/schemas/InputFile" }
          description: >
            The first 200 files that were not read, apart from logs, markers and the records
            behind an export.
    HealthRanks:
      description: The ranks that were read.
      type: object
      required:
        [found, expected, missing_count, missing]
      properties:
        found: { type: integer }
        expected:
          type: [integer, "null"]
          description: >
            The job's size as its metadata states it, else the least that its ranks and groups
            imply.
        missing_count: { type: integer }
        missing:
          type: array
          items: { type: integer }
          description: "The first 1,000."
    HealthIssue:
      description: All that has one code. The message, capture, rank and file are those of the first case.
      type: object
      required:
        [code, severity, count, captures, message, capture, rank, file, offset]
      properties:
        code:
          type: string
          description: >
            That of a warning or a failed capture, or unpaired_flow, unbound_flow,
            negative_latency, missing_rank, repeated_rank or ambiguous_file.
        severity: { enum: [info, warning, error] }
        count: { type: integer }
        captures:
          type: integer
          description: "How many captures have it; 0 if it concerns the upload."
        message: { type: string }
        capture: { type: [string, "null"] }
        rank: { type: [integer, "null"] }
        file: { type: [string, "null"] }
        offset: { type: [integer, "null"] }
    HealthAnalysis:
      description: Whether an analysis has all its data.
      type: object
      required:
        [analysis, available, captures_lacking, reason, message, setting]
      properties:
        analysis:
          type: string
          description: >
            timeline, links, steps, communication, idle, operators, framework_operators, shapes,
            call_stacks, memory, hardware_counters, cluster or groups.
        available:
          type: boolean
          description: "At least one capture has all that it needs."
        captures_lacking: { type: integer }
        reason:
          type: [string, "null"]
          description: >
            no_timeline, no_device_work, no_kernels, no_launch_calls, no_step_marks,
            no_collectives, no_communication_tasks, no_framework_operators, no_kernel_details,
            no_call_stacks, no_memory_records, no_hardware_counters, one_rank, no_group_metadata
            or ascend_only; or
            killed_run, where no setting would have helped.
        message: { type: [string, "null"] }
        setting:
          type: [string, "null"]
          description: "The profiler setting that would supply the data."
    HealthCapture:
      description: What one capture was read from, and how well it linked.
      type: object
      required:
        [capture, path, rank, source, timeline_file, profiler_level, error_code, warnings,
         links, unpaired_flows, unbound_flows, negative_latencies, min_latency_ns]
      properties:
        capture: { type: string }
        path: { type: string }
        rank: { type: [integer, "null"] }
        source: { type: [string, "null"] }
        timeline_file:
          type: [string, "null"]
          description: "The first file of its timeline."
        profiler_level: { type: [string, "null"] }
        error_code: { type: [string, "null"] }
        warnings: { type: integer }
        links: { type: integer }
        unpaired_flows: { type: integer }
        unbound_flows: { type: integer }
        negative_latencies:
          type: integer
          description: "Host-to-device links whose work starts before their call."
        min_latency_ns: { type: [integer, "null"] }
    InputFile:
      description: An uploaded file.
      type: object
      required:
        [path, kind, use]
      properties:
        path: { type: string }
        kind:
          type: string
          description: "Such as database, trace, kernel_table, housekeeping or unknown."
        use:
          enum: [timeline, detail, superseded, unreadable, ambiguous, ignored]
          description: >
            A superseded file repeats a better or newer one. An ambiguous one lies beside several
            captures.
    OperatorStatistic:
      description: The calls of one framework operator.
      type: object
      required:
        [name, count, host_self_ns, host_total_ns, device_self_ns, device_total_ns]
      properties:
        name: { type: string }
        count: { type: integer }
        host_self_ns: { type: integer }
        host_total_ns: { type: integer }
        device_self_ns: { type: integer }
        device_total_ns: { type: integer }
    KernelStatistic:
      description: The kernels of one operator type and core type.
      type: object
      required:
        [op_type, core_type, device, count, total_ns, min_ns, max_ns]
      properties:
        op_type: { type: [string, "null"] }
        core_type: { type: [string, "null"] }
        device: { type: [integer, "null"] }
        count: { type: integer }
        total_ns: { type: integer }
        min_ns: { type: [integer, "null"] }
        max_ns: { type: [integer, "null"] }
    CallStatistic:
      description: The calls of one CANN function.
      type: object
      required:
        [name, level, count, total_ns, min_ns, max_ns]
      properties:
        name: { type: [string, "null"] }
        level: { type: [string, "null"] }
        count: { type: integer }
        total_ns: { type: integer }
        min_ns: { type: [integer, "null"] }
        max_ns: { type: [integer, "null"] }
    Soc:
      type: object
      required:
        [soc, family, cube_cores, vector_cores]
      properties:
        soc: { type: string }
        family: { type: string }
        cube_cores: { type: integer }
        vector_cores: { type: [integer, "null"] }
    CoreCounts:
      description: Null if they are not known.
      type: [object, "null"]
      required:
        [cube, vector, from]
      properties:
        cube: { type: integer }
        vector: { type: [integer, "null"] }
        from: { enum: [user, info.json, soc, inferred] }
    Occupancy:
      description: How a block dim fills the cores.
      type: [object, "null"]
      required:
        [cores, waves, tail, idle, efficiency, verdict, slack_us]
      properties:
        cores: { type: integer }
        waves: { type: integer }
        tail: { type: integer, description: "Blocks in the last wave." }
        idle: { type: integer, description: "Cores with no block in the last wave." }
        efficiency: { type: number }
        verdict: { enum: [full, underfilled, tail] }
        slack_us: { type: [number, "null"], description: "The most that perfect spreading could save." }
    PipeShares:
      description: Pipes overlap, so their shares of the core time can add up to more than 1.
      type: object
      required:
        [shares, top_pipe, bound]
      properties:
        shares: { type: object, additionalProperties: { type: [number, "null"] } }
        top_pipe: { type: string }
        bound: { type: string, description: "The top pipe if its share is 0.8 or more, else latency." }
    RegistryEntry:
      description: The launches of one name, type and unit on one device.
      type: object
      required:
        [id, name, type, unit, launches, total_us, min_us, mean_us, max_us, block_dims, variants,
         slack_us, efficiency, block_dim, verdict, pipes, bound, mc2, lccl, slice]
      properties:
        id: { type: integer }
        name: { type: string }
        type: { type: string, description: "N/A where the profile has none." }
        unit: { enum: [cube, vector, mix, aicpu, comm, other] }
        launches: { type: integer }
        total_us: { type: number }
        min_us: { type: number }
        mean_us: { type: number }
        max_us: { type: number }
        block_dims: { type: array, items: { type: integer } }
        variants: { type: integer, description: "Distinct block dims with input shapes and types." }
        slack_us: { type: [number, "null"] }
        efficiency: { type: [number, "null"], description: "Weighted by time." }
        block_dim: { type: [integer, "null"], description: "The one that loses the most time." }
        verdict: { enum: [full, underfilled, tail, null], description: Of that block dim. }
        pipes:
          description: By side, which is cube, vector, or core on chips that do not split them.
          type: object
          additionalProperties: { $ref: "#/components/schemas/PipeShares" }
        bound: { type: [string, "null"], description: "Of the side whose cores worked longest." }
        mc2: { type: boolean }
        lccl: { type: boolean }
        slice: { type: [integer, "null"], description: "Its longest launch." }
    RegistryGrid:
      type: object
      required:
        [block_dim, launches, total_us, occupancy]
      properties:
        block_dim: { type: integer }
        launches: { type: integer }
        total_us: { type: number }
        occupancy: { $ref: "#/components/schemas/Occupancy" }
    RegistryDetail:
      $ref: "#/components/schemas/RegistryEntry"
      type: object
      required:
        [device, cores, grids, artifacts]
      properties:
        device: { type: [integer, "null"] }
        cores: { $ref: "#/components/schemas/CoreCounts" }
        grids: { type: array, items: { $ref: "#/components/schemas/RegistryGrid" } }
        artifacts:
          description: The first 100 objects, launches and operator profiles of this kernel.
          type: array
          items:
            type: object
            required: [id, kind, path]
            additionalProperties: { type: string }
    Registry:
      type: object
      required:
        [devices, device, cores, launches, by_unit, by_verdict, slack_us]
      properties:
        devices: { type: array, items: { type: [integer, "null"] } }
        device: { type: [integer, "null"] }
        cores: { $ref: "#/components/schemas/CoreCounts" }
        launches: { type: integer }
        by_unit:
          type: object
          additionalProperties:
            type: object
            required: [launches, total_us]
            additionalProperties: { type: number }
        by_verdict: { type: object, additionalProperties: { type: integer } }
        slack_us: { type: [number, "null"] }
        kernels: { type: array, items: { $ref: "#/components/schemas/RegistryEntry" } }
    OpBlock:
      type: object
      required:
        [block_id, sub_block_id, side, time_us, is_starved, cube_us, vec_us, scalar_us, mte1_us,
         mte2_us, mte3_us, fixpipe_us]
      properties:
        block_id: { type: [integer, "null"] }
        sub_block_id: { type: [string, "null"] }
        side: { enum: [cube, vector] }
        time_us: { type: number }
        is_starved: { type: boolean, description: "Under a tenth of the slowest of its side." }
        cube_us: { type: [number, "null"] }
        vec_us: { type: [number, "null"] }
        scalar_us: { type: [number, "null"] }
        mte1_us: { type: [number, "null"] }
        mte2_us: { type: [number, "null"] }
        mte3_us: { type: [number, "null"] }
        fixpipe_us: { type: [number, "null"] }
    OpMetric:
      type: object
      required:
        [file, name, rows, min, mean, max, sum]
      properties:
        file: { type: [string, "null"], description: "Its table, such as Memory." }
        name: { type: [string, "null"], description: "Its column, which names its unit." }
        rows: { type: integer }
        min: { type: number }
        mean: { type: [number, "null"] }
        max: { type: number }
        sum: { type: [number, "null"] }
    SimulatedInstruction:
      type: object
      required:
        [core, instr, addr, pipe, calls, cycles, time_us, detail]
      properties:
        core: { type: [string, "null"] }
        instr: { type: [string, "null"] }
        addr: { type: [string, "null"] }
        pipe: { type: [string, "null"] }
        calls: { type: [integer, "null"] }
        cycles: { type: [integer, "null"] }
        time_us: { type: [number, "null"] }
        detail: { type: [string, "null"] }
    SimulatedLine:
      description: A line includes all that is inlined into it, so lines must not be added up.
      type: object
      required:
        [core, path, line, calls, cycles, time_us]
      properties:
        core: { type: [string, "null"] }
        path: { type: [string, "null"] }
        line: { type: [integer, "null"] }
        calls: { type: [integer, "null"] }
        cycles: { type: [integer, "null"] }
        time_us: { type: [number, "null"] }
    MemorySeries:
      description: One component on one device. Its use is what is allocated, else what is reserved.
      type: object
      required:
        [id, component, device, peak_allocated_bytes, peak_reserved_bytes, peak_ns, live_bytes,
         growth_per_step_bytes, samples]
      properties:
        id: { type: integer }
        component: { type: [string, "null"] }
        device: { type: [integer, "null"] }
        peak_allocated_bytes: { type: [integer, "null"] }
        peak_reserved_bytes: { type: [integer, "null"] }
        peak_ns: { $ref: "#/components/schemas/Instant", description: "When its use first peaked." }
        live_bytes:
          type: [integer, "null"]
          description: >
            In the live blocks. The rest of the peak was allocated before the profile began.
        growth_per_step_bytes:
          type: [integer, "null"]
          description: >
            The median over two or more steps.
        samples: { type: integer }
        points: { type: array, items: { $ref: "#/components/schemas/MemoryPoint" } }
    MemoryPoint:
      description: One record. It holds until the next.
      type: object
      required: [time_ns, allocated_bytes, reserved_bytes]
      properties:
        time_ns: { $ref: "#/components/schemas/Instant" }
        allocated_bytes: { type: [integer, "null"] }
        reserved_bytes: { type: [integer, "null"] }
    LiveBlock:
      description: A block that was allocated at its device's peak.
      type: object
      required: [name, device, size_bytes, start_ns, release_ns, slice]
      properties:
        name: { type: [string, "null"], description: "The operator that asked for it." }
        device: { type: [integer, "null"] }
        size_bytes: { type: integer }
        start_ns: { $ref: "#/components/schemas/InstantOrNull" }
        release_ns: { $ref: "#/components/schemas/InstantOrNull" }
        slice: { type: [integer, "null"], description: "That call of the operator." }
    MemoryStep:
      description: The use of one component in the host range of one step.
      type: object
      required: [step, component, device, start_bytes, end_bytes, peak_bytes, growth_bytes]
      properties:
        step: { type: integer }
        component: { type: [string, "null"] }
        device: { type: [integer, "null"] }
        start_bytes: { type: integer }
        end_bytes: { type: integer }
        peak_bytes: { type: integer }
        growth_bytes: { type: integer }
    MemoryModule:
      description: The most that one CANN module reserved.
      type: object
      required: [component, device, peak_reserved_bytes, peak_ns]
      properties:
        component: { type: [string, "null"] }
        device: { type: [integer, "null"] }
        peak_reserved_bytes: { type: integer }
        peak_ns: { $ref: "#/components/schemas/InstantOrNull" }
    NoteDraft:
      type: object
      additionalProperties: false
      properties:
        text: { type: string, description: "Plain text of at most 10,000 bytes." }
        view:
          description: What follows `#/runs/ID/` in the viewer's address; null for the whole run.
          type: [string, "null"]
    Note:
      type: object
      required: [id, text, view, author, created_ns, edited_ns]
      properties:
        id: { type: integer }
        text: { type: string }
        view: { type: [string, "null"] }
        author: { type: [string, "null"], description: The name of the token that added it. }
        created_ns: { $ref: "#/components/schemas/Instant" }
        edited_ns: { $ref: "#/components/schemas/InstantOrNull" }
    OpFunction:
      type: object
      required: [id, name, funcmagic, hash, graphtype, ops, tensors, rawtensors, edge_entries, edges, self_edges, sources, sinks, acyclic, depth, critical_latency, multi_producer_tensors, alloc_ops, colour_count, zero_hash_ops, distinct_signatures, pipes, pipe_latency]
      properties:
        id: { type: integer }
        name: { type: [string, "null"] }
        funcmagic: { type: [integer, "null"] }
        hash: { type: [string, "null"] }
        graphtype: { type: [integer, "null"], description: "0 tensor graph, 1 tile graph, 2 root, 3 leaf." }
        ops: { type: integer }
        tensors: { type: integer }
        rawtensors: { type: integer }
        edge_entries: { type: integer }
        edges: { type: integer }
        self_edges: { type: integer }
        sources: { type: integer }
        sinks: { type: integer }
        acyclic: { type: boolean }
        depth: { type: [integer, "null"] }
        critical_latency: { type: [integer, "null"], description: "In cycles. Null with a cycle, like depth." }
        multi_producer_tensors: { type: integer }
        alloc_ops: { type: integer }
        colour_count: { type: integer, description: "Operations with no colour count as one." }
        zero_hash_ops: { type: integer }
        distinct_signatures: { type: integer }
        pipes: { type: object, additionalProperties: { type: integer } }
        pipe_latency: { type: object, additionalProperties: { type: integer } }
    OpOperation:
      type: object
      required: [function, index, opmagic, opcode, pipe, colour, latency, is_alloc, is_critical, signature, hash, label, file, line, callee, inputs, outputs, in_graph, out_graph]
      properties:
        function: { type: integer }
        index: { type: integer }
        opmagic: { type: integer }
        opcode: { type: string }
        pipe: { type: string }
        colour: { type: integer, description: "-1 for none." }
        latency: { type: integer, description: "The compiler's estimate, in cycles." }
        is_alloc: { type: boolean }
        is_critical: { type: boolean }
        signature: { type: [string, "null"] }
        hash: { type: string }
        label: { type: [string, "null"] }
        file: { type: [string, "null"] }
        line: { type: [integer, "null"] }
        callee: { type: [integer, "null"], description: "The id of the function that it calls." }
        inputs: { type: array, items: { $ref: "#/components/schemas/OpTensor" } }
        outputs: { type: array, items: { $ref: "#/components/schemas/OpTensor" } }
        in_graph: { type: array, items: { type: integer }, description: "Indexes of operations, with repeats." }
        out_graph: { type: array, items: { type: integer } }
    OpTensor:
      type: object
      required: [function, index, magic, rawmagic, symbol, shape, datatype, memory]
      properties:
        function: { type: integer }
        index: { type: integer }
        magic: { type: [integer, "null"] }
        rawmagic: { type: [integer, "null"] }
        symbol: { type: [string, "null"] }
        shape: { type: [string, "null"] }
        datatype: { type: [string, "null"] }
        memory: { type: [string, "null"] }
        producers: { type: array, items: { type: integer }, description: "Only in the list of tensors, like consumers." }
        consumers: { type: array, items: { type: integer } }
    OpColour:
      type: object
      required: [function, colour, label, ops, latency]
      properties:
        function: { type: integer }
        colour: { type: integer }
        label: { type: [string, "null"] }
        ops: { type: integer }
        latency: { type: integer, description: "The compiler's estimate, in cycles." }
    OpSignature:
      type: object
      required: [function, text, hash, pipe, count, latency, first_index]
      properties:
        function: { type: integer }
        text: { type: string }
        hash: { type: string }
        pipe: { type: string }
        count: { type: integer }
        latency: { type: integer, description: "The compiler's estimate, in cycles." }
        first_index: { type: integer }
    OpNode:
      type: object
      required: [kind, function, colour, label, latency, is_critical, hidden_edges]
      properties:
        kind: { type: string, description: "operation or colour." }
        function: { type: integer }
        colour: { type: integer }
        label: { type: [string, "null"] }
        latency: { type: integer }
        is_critical: { type: boolean }
        hidden_edges: { type: integer, description: "Its edges that were left out." }
        index: { type: integer }
        opmagic: { type: integer }
        opcode: { type: string }
        pipe: { type: string }
        is_alloc: { type: boolean }
        signature: { type: [string, "null"] }
        file: { type: [string, "null"] }
        line: { type: [integer, "null"] }
        callee: { type: [integer, "null"] }
        ops: { type: integer }
        first_index: { type: integer }
        pipes: { type: object, additionalProperties: { type: integer } }
        pipe_latency: { type: object, additionalProperties: { type: integer } }
    OpView:
      type: object
      required: [nodes, edges, total_nodes]
      properties:
        nodes: { type: array, description: Nearest to the focus first., items: { $ref: "#/components/schemas/OpNode" } }
        edges:
          type: array
          description: Pairs of places in `nodes`.
          items: { type: array, items: { type: integer } }
        total_nodes: { type: integer, description: With those that were left out. }
    OpChange:
      type: object
      required: [change, function, index, opmagic, opcode, latency, signature, label, file, line]
      properties:
        change: { type: string, description: "removed or added." }
        function: { type: integer }
        index: { type: integer, description: "In the dump before the pass if it was removed, else in the one after." }
        opmagic: { type: integer }
        opcode: { type: string }
        latency: { type: integer }
        signature: { type: [string, "null"] }
        label: { type: [string, "null"] }
        file: { type: [string, "null"] }
        line: { type: [integer, "null"] }
    OpOpcodeChange:
      type: object
      required: [opcode, before, after, removed, added]
      properties:
        opcode: { type: string }
        before: { type: integer }
        after: { type: integer }
        removed: { type: integer }
        added: { type: integer }
    OpPassSide:
      type: object
      required: [path, artifact, ops, edges, depth, critical_latency]
      properties:
        path: { type: string }
        artifact: { type: string }
        ops: { type: integer }
        edges: { type: integer }
        depth: { type: [integer, "null"] }
        critical_latency: { type: [integer, "null"] }
    OpRun:
      type: object
      required: [lanes, lanes_with_tasks, tasks, span, busy, utilisation_percent, topo_tasks, topo_edges, tasks_not_in_topo, order_violations, depth, critical_path, ticks_per_us, tick_rate_source, span_ns, busy_ns, critical_path_ns, schedule_delay_ns, program]
      properties:
        lanes: { type: integer }
        lanes_with_tasks: { type: integer }
        tasks: { type: integer }
        span: { type: integer, description: "In ticks, like busy and critical_path." }
        busy: { type: integer }
        utilisation_percent: { type: [number, "null"] }
        topo_tasks: { type: integer }
        topo_edges: { type: integer }
        tasks_not_in_topo: { type: integer }
        order_violations: { type: integer }
        depth: { type: [integer, "null"] }
        critical_path: { type: [integer, "null"] }
        ticks_per_us: { type: integer }
        tick_rate_source: { type: string, description: "setting, soc, simulator, trace or assumed." }
        span_ns: { type: integer }
        busy_ns: { type: integer }
        critical_path_ns: { type: [integer, "null"] }
        schedule_delay_ns: { type: [integer, "null"], description: "The schedule waits of the tasks that held up the last one." }
        program: { type: [string, "null"], description: "The id of the op_graph artifact that tasks are joined to." }
    OpTask:
      type: object
      required: [id, seq, task, leaf, leaf_hash, core_type, block, start_ns, duration_ns, wait_schedule_ns, wait_predecessor_ns, is_critical, slice, leaf_function, root_function, call_index, call_opmagic, label, file, line]
      properties:
        id: { type: integer }
        seq: { type: integer }
        task: { type: integer }
        leaf: { type: [string, "null"] }
        leaf_hash: { type: [string, "null"] }
        core_type: { type: [string, "null"] }
        block: { type: [integer, "null"] }
        start_ns: { $ref: "#/components/schemas/InstantOrNull" }
        duration_ns: { type: [integer, "null"] }
        wait_schedule_ns: { type: [integer, "null"] }
        wait_predecessor_ns: { type: [integer, "null"] }
        is_critical: { type: boolean }
        slice: { type: [integer, "null"], description: "On the artifact's timeline." }
        leaf_function: { type: [integer, "null"], description: "A function of the program's artifact." }
        root_function: { type: [integer, "null"] }
        call_index: { type: [integer, "null"] }
        call_opmagic: { type: [integer, "null"] }
        label: { type: [string, "null"] }
        file: { type: [string, "null"] }
        line: { type: [integer, "null"] }
        predecessors: { type: array, items: { type: integer }, description: "Ids. Only in the list, like successors." }
        successors: { type: array, items: { type: integer } }
        hidden_edges: { type: integer, description: "Only in a view." }
    OpRunView:
      type: object
      required: [nodes, edges, total_nodes]
      properties:
        nodes: { type: array, description: Nearest to the focus first., items: { $ref: "#/components/schemas/OpTask" } }
        edges:
          type: array
          description: Pairs of places in `nodes`.
          items: { type: array, items: { type: integer } }
        total_nodes: { type: integer, description: With those that were left out. }
    OpCore:
      type: object
      required: [block, core_type, tasks, busy_ns, wait_schedule_ns, wait_predecessor_ns, utilisation_percent]
      properties:
        block: { type: integer }
        core_type: { type: string }
        tasks: { type: integer }
        busy_ns: { type: integer }
        wait_schedule_ns: { type: integer }
        wait_predecessor_ns: { type: integer }
        utilisation_percent: { type: [number, "null"] }
    OpLeaf:
      type: object
      required: [leaf, leaf_function, tasks, total_ns, max_ns, critical_tasks, critical_ns, longest_task, label, file, line]
      properties:
        leaf: { type: string, description: "Its name, or else its hash." }
        leaf_function: { type: [integer, "null"] }
        tasks: { type: integer }
        total_ns: { type: integer }
        max_ns: { type: integer }
        critical_tasks: { type: integer }
        critical_ns: { type: integer }
        longest_task: { type: integer }
        label: { type: [string, "null"] }
        file: { type: [string, "null"] }
        line: { type: [integer, "null"] }
    KernelTotal:
      description: Kernel launches of one type, name or shape.
      type: object
      required:
        [name, op_type, core_type, input_shapes, input_types, input_formats, count, total_ns,
         mean_ns, min_ns, max_ns, ratio, tflops, slice]
      properties:
        name:
          type: [string, "null"]
          description: >
            The type; the kernel's name with `by=name` or where it has no type.
        op_type: { type: [string, "null"] }
        core_type: { type: [string, "null"] }
        input_shapes:
          type: [string, "null"]
          description: >
            Only with `by=shape`, as are the next two.
        input_types: { type: [string, "null"] }
        input_formats: { type: [string, "null"] }
        count: { type: integer }
        total_ns: { type: integer }
        mean_ns: { type: [integer, "null"] }
        min_ns: { type: [integer, "null"] }
        max_ns: { type: [integer, "null"] }
        ratio: { type: [number, "null"], description: "Of the time of all kernels." }
        tflops: { type: [number, "null"], description: "Achieved by its matrix multiplications." }
        slice: { type: [integer, "null"], description: "Its longest launch." }
    OperatorTotal:
      description: All calls of one framework operator. Self time leaves out those that it called.
      type: object
      required: [name, count, device_self_ns, device_total_ns, host_self_ns, host_total_ns, slice]
      properties:
        name: { type: [string, "null"] }
        count: { type: [integer, "null"] }
        device_self_ns: { type: [integer, "null"] }
        device_total_ns: { type: [integer, "null"] }
        host_self_ns: { type: [integer, "null"] }
        host_total_ns: { type: [integer, "null"] }
        slice: { type: [integer, "null"], description: "The call with the most device time." }
    SettingsPatch:
      description: Settings by name. Those not named stay, and null restores a default.
      type: object
      additionalProperties: { type: [string, number, "null"] }
    Run:
      description: One profiled job. The counts and warnings are those of the published revision.
      type: object
      required:
        [id, name, labels, created_ns, revision, state, stage, progress, error, warnings,
         size_bytes, capture_count, failed_capture_count, rank_count, settings,
         baselines, kept, note_count]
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
    Step:
      description: >
        One step on one device. Computing, exposed communication and free add up to its duration.
      type: object
      required:
        [step, device, duration_ns, computing_ns, exposed_communication_ns,
         overlapped_communication_ns, communication_ns, free_ns, stage_ns, bubble_ns,
         exposed_p2p_ns, preparing_ns, start_ns, end_ns, work_start_ns, work_end_ns, host_start_ns,
         host_end_ns, slice, origin]
      properties:
        step: { type: [integer, "null"], description: "Its number." }
        device: { type: [integer, "null"] }
        duration_ns:
          type: integer
          description: "From the first start to the last end of its work."
        computing_ns: { type: integer, description: "A kernel runs." }
        exposed_communication_ns: { type: integer, description: "Only communication runs." }
        overlapped_communication_ns:
          type: integer
          description: "Communication runs beside a kernel."
        communication_ns: { type: integer, description: "Exposed plus overlapped." }
        free_ns: { type: integer, description: "Neither runs. Copies count as free." }
        stage_ns: { type: integer, description: "The duration less the bubble." }
        bubble_ns: { type: integer, description: "The time in hcom_receive operators." }
        exposed_p2p_ns:
          type: [integer, "null"]
          description: "The exposed time of all sends and receives, batched ones included."
        preparing_ns:
          type: [integer, "null"]
          description: "From its start on the host to its first work."
        start_ns:
          $ref: "#/components/schemas/InstantOrNull"
          description: "The device range: work that starts in it belongs to the step."
        end_ns: { $ref: "#/components/schemas/InstantOrNull" }
        work_start_ns: { $ref: "#/components/schemas/InstantOrNull" }
        work_end_ns: { $ref: "#/components/schemas/InstantOrNull" }
        host_start_ns: { $ref: "#/components/schemas/InstantOrNull" }
        host_end_ns: { $ref: "#/components/schemas/InstantOrNull" }
        slice: { type: [integer, "null"], description: "The slice that marks it." }
        origin:
          enum: [timeline, vendor, kernel_table]
          description: "What the figures come from."
    RunStep:
      description: A step with its capture.
      $ref: "#/components/schemas/Step"
      type: object
      required: [capture, rank, before_step_ns]
      properties:
        capture: { type: string }
        rank: { type: [integer, "null"] }
        before_step_ns:
          type: integer
          description: "The idle gap before its first work; no part of `duration_ns`."
    FusionCounts:
      type: object
      required: [kernels, fused_kernels, super_kernels]
      properties:
        kernels: { type: integer }
        fused_kernels: { type: integer }
        super_kernels: { type: integer }
    TaskGraphDrawing:
      type: object
      required: [profile, has_updated, reasons, streams, nodes, names]
      properties:
        error: { type: string, description: "Why the optimiser rejects the graph." }
        key: { type: string }
        error_nodes: { type: array, items: { type: integer } }
        options: { type: object, additionalProperties: { type: integer } }
        is_what_if: { type: boolean }
        approximate: { type: boolean }
        approximate_because: { type: array, items: { type: string } }
        difference_count: { type: integer }
        differences:
          description: The first thousand places where the recomputed result departs from the logs.
          type: array
          items:
            type: object
            properties:
              kind: { enum: [members, status, break_reason, reason] }
              node: { type: integer }
              computed: { type: [string, "null"] }
              recorded: { type: [string, "null"] }
        profile:
          type: [object, "null"]
          properties:
            capture: { type: string }
            kernels: { type: integer }
            matched_kernels: { type: integer }
            matched_ratio: { type: number }
        has_updated: { type: boolean }
        computed: { $ref: "#/components/schemas/FusionCounts" }
        recorded: { $ref: "#/components/schemas/FusionCounts" }
        reasons:
          description: What the nodes' `reason` stands for. The first is null.
          type: array
          items: { type: [object, "null"], additionalProperties: { type: string } }
        streams:
          type: array
          items:
            type: object
            properties:
              stream_id: { type: [integer, "null"] }
              first: { type: integer }
              count: { type: integer }
        names: { type: array, items: { type: string } }
        nodes:
          description: >
            Columns with an item for each node, by stream and position; -1 is none. `name` and `kind`
            are places in `names`, and `notify` is the place of a node. `start` and `end` are no
            times, and a task is about 20 long.
          type: object
          required: [id, name, kind, blocks, notify, scope, reason, total_ns, slice, start, end, shape]
          properties:
            shape:
              type: string
              description: >
                A letter for each node: kernel, fused kernel, super kernel, marker, notify, wait,
                blocked wait, reset or other.
          additionalProperties: { type: array, items: { type: integer } }
    UnfusedKernel:
      type: object
      required:
        [node, name, stream_id, reason, logged_reason, explanation, remedy, launches, total_ns, slice]
      properties:
        node: { type: integer }
        name: { type: [string, "null"] }
        stream_id: { type: [integer, "null"] }
        reason: { type: string }
        logged_reason: { type: [string, "null"], description: "With the optimiser's detail." }
        explanation: { type: string }
        remedy: { type: string }
        launches: { type: [integer, "null"], description: "In the profile." }
        total_ns: { type: [integer, "null"] }
        slice: { type: [integer, "null"], description: "Its longest launch." }
    FusionScope:
      type: object
      required:
        [id, names, first_node, nodes, kernels, status, break_reason, trigger_node, trigger_name,
         total_ns]
      properties:
        id: { type: integer }
        names: { type: string }
        first_node: { type: integer }
        nodes: { type: integer }
        kernels: { type: integer }
        status: { type: string }
        break_reason: { type: string }
        trigger_node: { type: [integer, "null"] }
        trigger_name: { type: [string, "null"] }
        total_ns: { type: [integer, "null"], description: "Of its super kernel in the profile." }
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
    Upload:
      type: object
      required: [id, run, key, expires_ns, size_bytes, files]
      properties:
        id: { type: string }
        run: { type: string, description: The id of its run. }
        key: { type: [string, "null"] }
        expires_ns:
          $ref: "#/components/schemas/Instant"
          description: When it is closed, unless more arrives.
        size_bytes: { type: integer }
        files: { type: array, items: { $ref: "#/components/schemas/UploadFile" } }
    UploadFile:
      type: object
      required: [path, size_bytes, expected_bytes, sha256, whole]
      properties:
        path: { type: string }
        size_bytes: { type: integer, description: What has arrived. }
        expected_bytes: { type: [integer, "null"], description: The `size` that was given. }
        sha256: { type: [string, "null"], description: If it was given and matched. }
        whole: { type: boolean }
  securitySchemes:
    token: { type: http, scheme: bearer, description: From `npuscope token create`. }
