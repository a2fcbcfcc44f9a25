paths:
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
components:
  schemas:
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
