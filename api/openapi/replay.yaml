paths:
  /runs/{run}/what-if:
    post:
      tags: [replay]
      summary: Predict the job's length after some changes
      x-role: viewer
      description: >
        Nothing is stored. A change that cannot be read is 400 `bad_body`, and a run with no
        timeline is 422 `no_timeline`. It shares the turns and the time limit of SQL, and their errors.
      requestBody:
        required: true
        schema:
          type: object
          required: [changes]
          properties:
            changes: { type: array, maxItems: 10000, items: { $ref: "#/components/schemas/WhatIfChange" } }
      responses:
        "200":
          description: The prediction.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Prediction" }
components:
  schemas:
    WhatIfChange:
      description: A target, any selectors, and one action. In a text, * stands for anything.
      type: object
      required: [target]
      properties:
        target: { enum: [kernels, copies, communication, host, gaps, pipeline] }
        ranks: { type: array, items: { type: integer } }
        name: { type: string }
        type: { type: string }
        input_shapes: { type: string }
        core_type: { type: string }
        module: { type: string }
        sequence: { type: string }
        group: { type: string }
        category: { type: string }
        phase: { type: string }
        pattern: { type: string }
        precision: { type: string }
        activity: { type: string }
        layer: { type: integer }
        collective: { type: integer }
        factor: { type: number, minimum: 0 }
        duration_ns: { type: integer, minimum: 0 }
        like_peers: { type: boolean }
        overlap: { type: boolean }
        fuse: { type: boolean }
        remove: { type: boolean }
        micro_batches: { type: integer, minimum: 1 }
    WithBaseline:
      description: What was replayed. A run with no timeline has none of it.
      type: object
      properties:
        baseline_ns: { type: integer, description: The measured length. }
        unknown_ns: { type: integer, description: What the graph does not explain of it. }
        steps_ns: { type: integer, description: The part of it that the steps take. }
        includes_waiting: { type: boolean, description: Absent ranks are taken to gain as much. }
        is_uncertain: { type: boolean }
        is_sample: { type: boolean, description: Only steps from the middle were replayed. }
        steps: { type: [integer, "null"] }
        tasks: { type: integer }
    WithPath:
      description: The path as a whole.
      type: object
      required: all
      properties:
        baseline_ns: { type: integer, description: The measured length. }
        unknown_ns: { type: integer, description: What the graph does not explain of it. }
        steps_ns: { type: integer, description: The part of it that the steps take. }
        includes_waiting: { type: boolean, description: Absent ranks are taken to gain as much. }
        is_uncertain: { type: boolean }
        is_sample: { type: boolean, description: Only steps from the middle were replayed. }
        steps: { type: [integer, "null"] }
        tasks: { type: integer }
        causes: { type: array, items: { $ref: "#/components/schemas/PathCause" } }
    Prediction:
      type: object
      required: all
      properties:
        baseline_ns: { type: integer, description: The measured length. }
        unknown_ns: { type: integer, description: What the graph does not explain of it. }
        steps_ns: { type: integer, description: The part of it that the steps take. }
        includes_waiting: { type: boolean, description: Absent ranks are taken to gain as much. }
        is_uncertain: { type: boolean }
        is_sample: { type: boolean, description: Only steps from the middle were replayed. }
        steps: { type: [integer, "null"] }
        tasks: { type: integer }
        predicted_ns: { type: integer }
        predicted_steps_ns: { type: integer, description: What becomes of `steps_ns`. }
        matched: { type: array, items: { type: integer }, description: How many things each change selected. }
        causes:
          description: The critical path after the changes.
          type: array
          items: { $ref: "#/components/schemas/PathCause" }
        limits:
          description: What takes most of that path. Each has the place of its longest stretch.
          type: array
          items:
            type: object
            required: all
            properties:
              cause: { type: string }
              name: { type: [string, "null"] }
              duration_ns: { type: integer }
              capture: { type: string }
              rank: { type: [integer, "null"] }
              slice: { type: [integer, "null"] }
