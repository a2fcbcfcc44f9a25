paths:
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
components:
  parameters:
    artifact:
      name: artifact
      in: path
      required: true
      schema: { type: string }
  schemas:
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
