components:
  schemas:
    WithUtilization:
      description: The capture as a whole.
      type: object
      required: all
      properties:
        flops: { type: [number, "null"], description: Of all calls whose shapes tell. }
        utilization_ratio:
          type: [number, "null"]
          description: Their time at the peak, over the steps' `duration_ns`.
        unknown_ratio:
          type: [number, "null"]
          description: The share of matrix calls' time whose FLOPs are not known.
        bad_counters: { type: integer, description: Kernels with impossible hardware counters. }
        chip:
          type: [object, "null"]
          description: Null if it cannot be told, and no setting gives its roofs.
          required: all
          properties:
            name: { type: [string, "null"] }
            peak_tflops: { type: [number, "null"], description: "Dense, in fp16." }
            memory_gb_per_s: { type: [number, "null"] }
            is_inferred: { type: boolean, description: The name is only likely. }
            is_doubtful: { type: boolean, description: Sources disagree on its figures. }
