paths:
  /runs/{run}/captures/{capture}/kernels:
    get:
      tags: [kernels]
      summary: Get the launch registry of one device
      parameters:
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
          schema: { $ref: "#/components/schemas/Registry" }
  /runs/{run}/captures/{capture}/kernels/entries/{entry}:
    get:
      tags: [kernels]
      summary: Get one kernel, with its block dims and artifacts
      parameters:
        - $ref: "#/components/parameters/chip"
        - $ref: "#/components/parameters/cube_count"
        - $ref: "#/components/parameters/vector_count"
        - { name: entry, in: path, required: true, schema: { type: integer } }
      responses:
        "200":
          description: The entry.
          schema: { $ref: "#/components/schemas/RegistryDetail" }
  /runs/{run}/captures/{capture}/slices/{slice}/kernel:
    get:
      tags: [kernels]
      summary: Get the registry entry that a slice is a launch of
      parameters:
        - $ref: "#/components/parameters/chip"
        - $ref: "#/components/parameters/cube_count"
        - $ref: "#/components/parameters/vector_count"
        - { name: slice, in: path, required: true, schema: { type: integer } }
      responses:
        "200":
          description: The entry.
          schema: { $ref: "#/components/schemas/RegistryDetail" }
components:
  schemas:
    CoreCounts:
      description: Null if they are not known.
      type: [object, "null"]
      required: all
      properties:
        cube: { type: integer }
        vector: { type: [integer, "null"] }
        from: { enum: [user, info.json, soc, inferred] }
    Occupancy:
      description: How a block dim fills the cores.
      type: [object, "null"]
      required: all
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
      required: all
      properties:
        shares: { type: object, additionalProperties: { type: [number, "null"] } }
        top_pipe: { type: string }
        bound: { type: string, description: "The top pipe if its share is 0.8 or more, else latency." }
    RegistryEntry:
      description: The launches of one name, type and unit on one device.
      $ref: "#/components/schemas/RegistryRow"
      required: all
      properties:
        block_dims: { type: array, items: { type: integer } }
        pipes:
          description: By side, which is cube, vector, or core on chips that do not split them.
          type: object
          additionalProperties: { $ref: "#/components/schemas/PipeShares" }
        slice: { type: [integer, "null"], description: "Its longest launch." }
    RegistryGrid:
      type: object
      required: all
      properties:
        block_dim: { type: integer }
        launches: { type: integer }
        total_us: { type: number }
        occupancy: { $ref: "#/components/schemas/Occupancy" }
    RegistryDetail:
      $ref: "#/components/schemas/RegistryEntry"
      type: object
      required: all
      properties:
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
