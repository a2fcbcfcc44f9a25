# The `analysis` of each kind of kernel dump.
components:
  schemas:
    TilingKey: { type: [string, "null"], description: "Decimal, since it has 64 bits." }
    KernelObject:
      description: A compiled object, with the kernels in it.
      type: object
      required: all
      properties:
        e_type: { type: integer }
        e_flags: { type: integer }
        arch: &text { type: [string, "null"] }
        debug_line: { type: boolean }
        simt: { type: boolean }
        lccl: { type: boolean }
        sanitizer: { type: boolean }
        arg_bytes: &sizes { type: [array, "null"], items: { type: [integer, "null"] } }
        stack_bytes: *sizes
        tools: &texts { type: array, items: *text }
        kernels: { type: array, items: { $ref: "#/components/schemas/ObjectKernel" } }
    ObjectKernel:
      type: object
      required: all
      properties:
        name: { type: string }
        offset: &count { type: [integer, "null"] }
        size: *count
        base: *text
        part: *text
        tiling_key: &key { $ref: "#/components/schemas/TilingKey" }
        meta:
          description: From its meta section, if it has one.
          type: [object, "null"]
          required: all
          properties:
            kernel_type: *text
            ratio: *text
            tik: { type: boolean }
            aiv_type: *count
            function_entry: *key
            mc2: { type: boolean }
            args:
              type: [array, "null"]
              items: { type: object, required: all, properties: { kind: { type: [string, "null"] }, pointer: *count, size: *count } }
    KernelCompanion:
      description: The JSON file beside an object.
      type: object
      required: all
      properties:
        kernel_name: { type: string }
        core_type: *text
        block_dim: *count
        tiling_bytes: *count
        ratio: *text
        tiling_keys: { type: array, items: *key }
        inputs: &tensors
          type: array
          description: As the file has them.
          items: { type: object, required: all, properties: { name: {}, dtype: {}, format: {}, shape: {} } }
        input_dtypes: *texts
        outputs: *tensors
        output_dtypes: *texts
        sha256_ok: &checked { type: [boolean, "null"], description: Null if it could not be held against the object. }
        kernels_ok: *checked
    LaunchArgument:
      type: object
      required: all
      properties: { file: *text, size: { type: integer }, status: { type: string } }
    SavedLaunch:
      description: One launch, saved with its inputs.
      type: object
      required: all
      properties:
        cores: &cores { $ref: "#/components/schemas/CoreCounts" }
        occupancy: &occupancy { $ref: "#/components/schemas/Occupancy" }
        device_id: *count
        launch_id: *count
        kernel_name: { type: string }
        block_dim: { type: integer }
        unit: { type: string }
        ffts: { type: boolean }
        tiling_key: *key
        inputs: { type: array, items: { $ref: "#/components/schemas/LaunchArgument" } }
        tiling: { anyOf: [{ $ref: "#/components/schemas/LaunchArgument" }, { type: "null" }] }
        symbols:
          type: array
          items: { type: object, required: all, properties: { name: { type: string }, offset: { type: integer } } }
        roles: { type: [array, "null"], items: { type: string }, description: "Of the inputs, if the object tells." }
        object: { anyOf: [{ $ref: "#/components/schemas/KernelObject" }, { type: "null" }] }
    OpProfile:
      description: One launch, measured core by core.
      type: object
      required: all
      properties:
        name: *text
        tiling_key: *key
        unit: *text
        duration_us: &real { type: [number, "null"] }
        block_dim: *count
        mix_block_dim: *count
        device_id: *count
        soc: *text
        current_mhz: *real
        rated_mhz: *real
        throttled: &flag { type: [boolean, "null"] }
        mc2: *flag
        lccl: *flag
        simt: *flag
        cores: *cores
        occupancy: *occupancy
        cube: &side { anyOf: [{ $ref: "#/components/schemas/OpProfileSide" }, { type: "null" }] }
        vector: *side
        overhead_us: *real
        gm_kib: *real
        gm_gibps: *real
        l2_hit: *real
        vector_ops: *real
        max_conflict: *real
        blocks:
          description: The parts of visualize_data.bin.
          type: [array, "null"]
          items: { type: object, required: all, properties: { offset: *count, type: *count, bytes: *count } }
        roofline:
          description: The point nearest to its roof.
          type: [object, "null"]
          required: all
          properties: { title: *text, bw_name: *text, ratio: *real, side: *text, advice: *text }
        rooflines: { type: array, items: { $ref: "#/components/schemas/RoofPoint" } }
        advice: { type: array, items: { type: string } }
    OpProfileSide:
      description: The cube or the vector cores.
      type: object
      required: all
      properties:
        rows: { type: integer }
        min_us: *real
        mean_us: *real
        max_us: *real
        slowest: *text
        imbalance: *real
        starved: { type: integer }
        shares: { type: [object, "null"], additionalProperties: *real }
        top_pipe: *text
        bound: *text
    RoofPoint:
      type: object
      required: all
      properties:
        { title: *text, bw_name: *text, ratio: *real, side: *text, bw: *real, computility_name: *text,
          computility: *real, x: *real, y: *real }
    Simulation:
      description: A simulated launch. Each member is by core.
      type: object
      required: all
      properties:
        trace:
          type: object
          additionalProperties:
            description: By pipe.
            type: object
            additionalProperties:
              type: object
              required: all
              properties: { events: { type: integer }, busy_us: { type: number }, wait_us: { type: number } }
        instructions:
          type: object
          additionalProperties:
            type: object
            required: all
            properties:
              rows: { type: integer }
              pipes:
                type: object
                additionalProperties: { type: object, required: all, properties: { calls: *count, cycles: *count } }
              top:
                type: array
                items: { type: object, required: all, properties: { instr: *text, addr: *text, cycles: *count } }
        lines:
          type: object
          additionalProperties:
            type: object
            required: all
            properties:
              rows: { type: integer }
              top: { type: [object, "null"], required: all, properties: { path: *text, line: *count, cycles: *count } }
