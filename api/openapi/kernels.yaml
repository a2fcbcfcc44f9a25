paths:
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
components:
  schemas:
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
            properties: { id: { type: string }, kind: { type: string }, path: { type: string } }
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
            properties: { launches: { type: integer }, total_us: { type: number } }
        by_verdict: { type: object, additionalProperties: { type: integer } }
        slack_us: { type: [number, "null"] }
        kernels: { type: array, items: { $ref: "#/components/schemas/RegistryEntry" } }
