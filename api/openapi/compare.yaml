paths:
  /compare:
    get:
      tags: [compare]
      summary: Compare a run with a baseline
      description: >
        Times are per step and device. A difference counts when it passes both the threshold and
        the noise between steps.
      parameters:
        - $ref: "#/components/parameters/compared_baseline"
        - $ref: "#/components/parameters/compared_run"
        - $ref: "#/components/parameters/threshold_ratio"
        - name: kernel_threshold_ratio
          in: query
          description: One kernel that grows by more than this share is a regression too.
          schema: { type: number, minimum: 0, maximum: 100 }
        - name: memory_threshold_ratio
          in: query
          description: A memory peak that grows by more than this share is a regression too.
          schema: { type: number, minimum: 0, maximum: 100 }
      responses:
        "200":
          description: The comparison.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Comparison" }
        default: { $ref: "#/components/responses/Problem" }
components:
  schemas:
    StructureSummary:
      description: What a comparison by structure comes to.
      type: object
      required: all
      properties:
        kind:
          type: [string, "null"]
          description: The kind of iteration that is compared, if both runs have it.
        summary: { type: string }
        notes:
          type: array
          items: { type: string }
          description: How the two runs differ in model or size.
    Comparison:
      type: object
      required:
        [verdict, reason, outcome, detail, baseline, run, threshold_ratio, kernel_threshold_ratio,
         memory_threshold_ratio, gates, flaws, notes, step_time, parts, slow_device, causes,
         fixed_findings, kernels, operators, host_operators, communication, memory, settings]
      properties:
        verdict: { $ref: "#/components/schemas/ComparisonVerdict" }
        reason: { $ref: "#/components/schemas/ComparisonReason" }
        outcome: { $ref: "#/components/schemas/ComparisonOutcome" }
        detail: { type: string }
        baseline: { $ref: "#/components/schemas/ComparedRun" }
        run: { $ref: "#/components/schemas/ComparedRun" }
        threshold_ratio: { type: number }
        kernel_threshold_ratio: { type: [number, "null"] }
        memory_threshold_ratio: { type: [number, "null"] }
        gates:
          description: What the verdict rests on. It is that of the worst.
          type: array
          items:
            type: object
            required: [name, verdict, reason, outcome, detail]
            properties:
              name: { type: string, enum: [step_time, kernels, memory] }
              verdict: { $ref: "#/components/schemas/ComparisonVerdict" }
              reason: { $ref: "#/components/schemas/ComparisonReason" }
              outcome: { $ref: "#/components/schemas/ComparisonOutcome" }
              detail: { type: string }
        flaws:
          description: Why a run's figures do not stand for its job; at most one for each side.
          type: array
          items:
            type: object
            required: [side, code, message]
            properties:
              side: { type: string, enum: [baseline, run] }
              code:
                type: string
                enum: [damaged, unreadable, hang, lost_data, no_device_work, missing_ranks]
              message: { type: string }
        notes:
          description: What makes the runs less comparable.
          type: array
          items:
            type: object
            required: [code, message]
            properties:
              code: { type: string }
              message: { type: string }
        step_time:
          $ref: "#/components/schemas/TimeDifference"
          description: The typical step. All other times are means.
        parts: { type: array, items: { $ref: "#/components/schemas/TimeDifference" } }
        slow_device:
          description: The device that slowed down more than the others, if one did.
          type: [object, "null"]
          required: [rank, device, step_time]
          properties:
            rank: { type: [integer, "null"] }
            device: { type: [integer, "null"] }
            step_time: { $ref: "#/components/schemas/TimeDifference" }
        causes:
          description: Up to three that explain a change of step time.
          type: array
          items: { $ref: "#/components/schemas/TimeDifference" }
        fixed_findings:
          description: The baseline's findings that the run no longer has. Times are of a mean step.
          type: array
          items:
            type: object
            required: all
            properties:
              code: { type: string }
              subject: { $ref: "#/components/schemas/FindingSubject" }
              title: { type: string }
              title_zh: { type: string }
              predicted_ns: { type: integer, description: What its fix was to gain. }
              is_replayed: { type: boolean, description: Otherwise that was an upper bound. }
              gained_ns: { type: integer, description: "What the run gained, by all its changes together." }
        kernels: { $ref: "#/components/schemas/DifferenceGroup" }
        operators: { $ref: "#/components/schemas/DifferenceGroup" }
        host_operators: { $ref: "#/components/schemas/DifferenceGroup" }
        communication: { $ref: "#/components/schemas/DifferenceGroup" }
        memory: { type: array, items: { $ref: "#/components/schemas/MemoryDifference" } }
        settings:
          description: The versions and settings that differ. Null where a run does not state one.
          type: array
          items:
            type: object
            required: [name, baseline, run]
            properties:
              name: { type: string }
              baseline: { type: [string, "null"] }
              run: { type: [string, "null"] }
    ComparisonVerdict: { type: string, enum: [regressed, improved, unchanged, inconclusive] }
    ComparisonOutcome:
      description: What `npuscope check` exits with, from 0 to 3 in this order.
      type: string
      enum: [pass, regressed, broken, doubt]
    ComparisonReason:
      type: string
      enum:
        [step_time, mean_step_time, kernel, memory, within_threshold, noise_unknown, within_noise,
         too_noisy, uneven_steps, no_steps, not_measured, incomplete, hang, large_change, rank]
    ComparedRun:
      type: object
      required: [reference, id, name, platform, steps, ranks]
      properties:
        reference: { type: string, description: "As it was asked for." }
        id: { type: [string, "null"] }
        name: { type: [string, "null"] }
        platform: { type: string, enum: [npu, gpu] }
        steps: { type: integer, description: "From the first with work on a device to the last." }
        ranks: { type: integer }
    TimeDifference:
      type: object
      required: [name, status, baseline_ns, run_ns, change_ns, change_ratio, noise_ns]
      properties:
        name: { type: [string, "null"] }
        status:
          type: string
          enum: [slower, faster, new, gone, unchanged, inconclusive, larger, smaller]
          description: >
            Inconclusive is past the threshold, but not known to be past the noise. Larger and
            smaller are of communication that computing hides.
        baseline_ns: { type: [integer, "null"] }
        run_ns: { type: [integer, "null"] }
        change_ns: { type: [integer, "null"] }
        change_ratio: { type: [number, "null"] }
        noise_ns:
          type: [integer, "null"]
          description: Half the 99% confidence interval of the change. Null if it is unknown.
        kind: { type: string, enum: [kernel, operator, host_operator, communication] }
        baseline_count: { type: [number, "null"], description: "Calls per step and device." }
        run_count: { type: [number, "null"] }
        baseline_name:
          type: [string, "null"]
          description: Of a kernel whose template had other arguments in the baseline.
    DifferenceGroup:
      description: How many have each status, and the 20 largest that are not unchanged.
      type: object
      required: [largest, slower, faster, new, gone, unchanged, inconclusive, larger]
      properties:
        largest: { type: array, items: { $ref: "#/components/schemas/TimeDifference" } }
        slower: { type: integer }
        faster: { type: integer }
        new: { type: integer }
        gone: { type: integer }
        unchanged: { type: integer }
        inconclusive: { type: integer }
        larger: { type: integer }
    MemoryDifference:
      description: The peak of the device with the most.
      type: object
      required: [name, status, baseline_bytes, run_bytes, change_bytes, change_ratio]
      properties:
        name: { type: string, enum: [peak_allocated, peak_reserved] }
        status: { type: string, enum: [larger, smaller, unchanged, inconclusive] }
        baseline_bytes: { type: [integer, "null"] }
        run_bytes: { type: [integer, "null"] }
        change_bytes: { type: [integer, "null"] }
        change_ratio: { type: [number, "null"] }
