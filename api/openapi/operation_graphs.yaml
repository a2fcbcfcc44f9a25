paths:
  /runs/{run}/artifacts/{artifact}/op-graph/view:
    get:
      tags: [operation graphs]
      summary: Get a piece of one function that is small enough to draw
      description: A colour of several operations is one node unless it is open.
      parameters:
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
          explode: false
          description: Colours to give as their operations.
          schema: { type: array, items: { type: integer } }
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
          schema: { $ref: "#/components/schemas/OpView" }
  /runs/{run}/artifacts/{artifact}/op-run:
    get:
      tags: [operation graphs]
      summary: Get the figures of a PyPTO run or topology
      responses:
        "200":
          description: The result.
          schema: { $ref: "#/components/schemas/OpRun" }
  /runs/{run}/artifacts/{artifact}/op-run/view:
    get:
      tags: [operation graphs]
      summary: Get a piece of its topology that is small enough to draw
      parameters:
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
          schema: { $ref: "#/components/schemas/OpRunView" }
components:
  schemas:
    OpView:
      type: object
      required: all
      properties:
        nodes: { type: array, description: Nearest to the focus first., items: { $ref: "#/components/schemas/OpNode" } }
        edges: { $ref: "#/components/schemas/OpEdges" }
        total_nodes: { type: integer, description: With those that were left out. }
    OpRun:
      type: object
      required: all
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
    OpRunView:
      type: object
      required: all
      properties:
        nodes: { type: array, description: Nearest to the focus first., items: { $ref: "#/components/schemas/OpTaskNode" } }
        edges: { $ref: "#/components/schemas/OpEdges" }
        total_nodes: { type: integer, description: With those that were left out. }
    OpFunctionDetail:
      description: A function with its operations and their latency by pipe.
      $ref: "#/components/schemas/OpFunction"
      required: all
      properties:
        pipes: { type: object, additionalProperties: { type: integer } }
        pipe_latency: { type: object, additionalProperties: { type: integer } }
    OpOperationDetail:
      description: An operation with its operands and edges.
      $ref: "#/components/schemas/OpOperation"
      required: all
      properties:
        hash: { type: string, description: Of its signature. }
        inputs: { type: array, items: { $ref: "#/components/schemas/OpTensor" } }
        outputs: { type: array, items: { $ref: "#/components/schemas/OpTensor" } }
        in_graph:
          { type: array, items: { type: integer }, description: "Indexes of operations, with repeats." }
        out_graph: { type: array, items: { type: integer } }
    OpTensorDetail:
      description: A tensor with the indexes of the operations that touch it.
      $ref: "#/components/schemas/OpTensor"
      required: all
      properties:
        producers: { type: array, items: { type: integer } }
        consumers: { type: array, items: { type: integer } }
    OpPass:
      description: The dumps around a pass.
      type: object
      required: all
      properties:
        before: { $ref: "#/components/schemas/OpPassSide" }
        after: { $ref: "#/components/schemas/OpPassSide" }
        kept: { type: integer, description: The operations that are in both. }
    OpTaskDetail:
      description: A task with the ids of its neighbours.
      $ref: "#/components/schemas/OpTask"
      required: all
      properties:
        predecessors: { type: array, items: { type: integer } }
        successors: { type: array, items: { type: integer } }
    OpTaskNode:
      description: A task in a view.
      $ref: "#/components/schemas/OpTask"
      required: [hidden_edges]
      properties:
        hidden_edges: { type: integer, description: Its edges that were left out. }
    OpNode:
      oneOf:
        - $ref: "#/components/schemas/OpOperationNode"
        - $ref: "#/components/schemas/OpColourNode"
    OpEdges:
      description: Pairs of places in `nodes`.
      type: array
      items: { type: array, prefixItems: [{ type: integer }, { type: integer }], minItems: 2, maxItems: 2 }
    OpOperationNode:
      description: An operation in a view.
      $ref: "#/components/schemas/OpOperation"
      required: all
      properties:
        kind: { const: operation }
        hidden_edges: { type: integer, description: Its edges that were left out. }
    OpColourNode:
      description: A colour in a view, in place of its operations.
      $ref: "#/components/schemas/OpColour"
      required: all
      properties:
        kind: { const: colour }
        hidden_edges: { type: integer, description: Its edges that were left out. }
        is_critical: { type: boolean }
        first_index: { type: integer }
        pipes: { type: object, additionalProperties: { type: integer } }
        pipe_latency: { type: object, additionalProperties: { type: integer } }
