paths:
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
components:
  schemas:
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
