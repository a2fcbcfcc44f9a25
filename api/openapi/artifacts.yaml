paths:
  /runs/{run}/artifacts/{artifact}:
    get:
      tags: [artifacts]
      summary: Get one artifact with its whole analysis
      description: >
        The keys of `analysis`, and which of the options bear on it, depend on the kind. Those of
        task graphs and operation graphs are listed in the manual.
      parameters:
        - name: analysis
          in: query
          description: With false, `analysis` is left out.
          schema: { type: boolean, default: true }
        - { name: soc, in: query, description: "The chip, such as Ascend910B2.", schema: { type: string } }
        - { name: cube_cores, in: query, schema: { type: integer } }
        - { name: vector_cores, in: query, schema: { type: integer } }
        - $ref: "#/components/parameters/value_breaker_bypass"
        - $ref: "#/components/parameters/task_breaker_bypass"
      responses:
        "200":
          description: The artifact.
          schema:
            $ref: "#/components/schemas/Artifact"
            properties:
              analysis: { type: [object, "null"], description: Null if it could not be read. }
            allOf:
              - if: { properties: { kind: { const: kernel_object }, error: { type: "null" } } }
                then: { properties: { analysis: { $ref: "#/components/schemas/KernelObject" } } }
              - if: { properties: { kind: { const: kernel_companion }, error: { type: "null" } } }
                then: { properties: { analysis: { $ref: "#/components/schemas/KernelCompanion" } } }
              - if: { properties: { kind: { const: saved_launch }, error: { type: "null" } } }
                then: { properties: { analysis: { $ref: "#/components/schemas/SavedLaunch" } } }
              - if: { properties: { kind: { const: op_profile }, error: { type: "null" } } }
                then: { properties: { analysis: { $ref: "#/components/schemas/OpProfile" } } }
              - if: { properties: { kind: { const: simulation }, error: { type: "null" } } }
                then: { properties: { analysis: { $ref: "#/components/schemas/Simulation" } } }
  /runs/{run}/artifacts/{artifact}/task-graph/drawing:
    get:
      tags: [artifacts]
      summary: Get a task graph or an ACL graph, laid out for drawing
      description: >
        Scopes and reasons are those that the optimiser recorded. With no logs, or for a what-if,
        they are recomputed.
      parameters:
        - $ref: "#/components/parameters/task_graph_soc"
        - $ref: "#/components/parameters/task_graph_cube_cores"
        - $ref: "#/components/parameters/task_graph_vector_cores"
        - $ref: "#/components/parameters/value_breaker_bypass"
        - $ref: "#/components/parameters/task_breaker_bypass"
        - $ref: "#/components/parameters/lang"
        - name: graph
          in: query
          description: Before or after fusion. Without the updated graph it is always before.
          schema: { enum: [before, after], default: before }
      responses:
        "200":
          description: The drawing.
          schema: { $ref: "#/components/schemas/TaskGraphDrawing" }
components:
  schemas:
    Artifact:
      type: object
      required: all
      properties:
        id: { type: string }
        path: { type: string, description: Its file or folder in the upload. }
        kind:
          type: string
          description: >
            kernel_object, kernel_companion, saved_launch, op_profile, simulation, task_graph,
            acl_graph, op_graph, op_run, op_topology, pass_diff, memory_snapshot or flight_record.
        error: { $ref: "#/components/schemas/Failure" }
        summary: { type: [string, "null"] }
        has_timeline:
          type: boolean
          description: The routes for tracks, timeline, slices and links then take its id as a capture's.
        warnings: { type: array, items: { $ref: "#/components/schemas/Warning" } }
    FusionCounts:
      type: object
      required: all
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
            required: all
            properties:
              kind: { enum: [members, status, break_reason, reason] }
              node: { type: integer }
              computed: { type: [string, "null"] }
              recorded: { type: [string, "null"] }
        profile:
          type: [object, "null"]
          required: all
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
          items:
            type: [object, "null"]
            required: [code, explanation, remedy]
            properties: { code: { type: string }, explanation: { type: string }, remedy: { type: string } }
        streams:
          type: array
          items:
            type: object
            required: all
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
          required: all
          properties:
            shape:
              type: string
              description: >
                A letter for each node: kernel, fused kernel, super kernel, marker, notify, wait,
                blocked wait, reset or other.
            id: &integers { type: array, items: { type: integer } }
            name: *integers
            kind: *integers
            blocks: *integers
            notify: *integers
            scope: *integers
            reason: *integers
            total_ns: *integers
            slice: *integers
            start: *integers
            end: *integers
