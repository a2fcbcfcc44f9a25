paths:
  /runs/{run}/health:
    get:
      tags: [inputs]
      summary: Report what was read, lost and repaired, and what the analyses lack
      parameters:
        - $ref: "#/components/parameters/run"
      responses:
        "200":
          description: The health report.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/RunHealth" }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/files:
    get:
      tags: [inputs]
      summary: List the files that belong to no capture
      description: >
        The files of a capture are listed with that capture.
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
                  items: { items: { $ref: "#/components/schemas/InputFile" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/files:
    get:
      tags: [inputs]
      summary: List the files of a capture
      description: >
        With what each is, and what became of it.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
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
                  items: { items: { $ref: "#/components/schemas/InputFile" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/statistics/operators:
    get:
      tags: [inputs]
      summary: List operator_details.csv, summed by name
      description: >
        Empty when the timeline has the operators themselves.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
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
                  items: { items: { $ref: "#/components/schemas/OperatorStatistic" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/statistics/kernels:
    get:
      tags: [inputs]
      summary: List the rows of op_statistic.csv
      description: >
        Kernel time by operator type, as the profiler summed it.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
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
                  items: { items: { $ref: "#/components/schemas/KernelStatistic" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/statistics/calls:
    get:
      tags: [inputs]
      summary: List the rows of api_statistic.csv
      description: >
        Host time by CANN call, as the profiler summed it.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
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
                  items: { items: { $ref: "#/components/schemas/CallStatistic" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
components:
  schemas:
    RunHealth:
      description: How far a run's results can be trusted.
      type: object
      required:
        [status, ranks, issues, analyses, captures, files_by_use, unused_files]
      properties:
        status:
          enum: [ok, warning, error]
          description: "The severity of the worst issue."
        ranks: { $ref: "#/components/schemas/HealthRanks" }
        issues:
          type: array
          items: { $ref: "#/components/schemas/HealthIssue" }
          description: "One for each code, worst first."
        analyses:
          type: array
          items: { $ref: "#/components/schemas/HealthAnalysis" }
          description: "One for each analysis."
        captures:
          type: array
          items: { $ref: "#/components/schemas/HealthCapture" }
          description: "By rank."
        files_by_use:
          type: object
          additionalProperties: { type: integer }
          description: "How many files had each use."
        unused_files:
          type: array
          items: { $ref: "#/components/schemas/InputFile" }
          description: >
            The first 200 files that were not read, apart from logs, markers and the records
            behind an export.
    HealthRanks:
      description: The ranks that were read.
      type: object
      required:
        [found, expected, missing_count, missing]
      properties:
        found: { type: integer }
        expected:
          type: [integer, "null"]
          description: >
            The job's size as its metadata states it, else the least that its ranks and groups
            imply.
        missing_count: { type: integer }
        missing:
          type: array
          items: { type: integer }
          description: "The first 1,000."
    HealthIssue:
      description: All that has one code. The message, capture, rank and file are those of the first case.
      type: object
      required:
        [code, severity, effect, count, captures, message, capture, rank, file, offset]
      properties:
        code:
          type: string
          description: That of a warning, or of the error of a capture that failed.
        severity: { enum: [info, warning, error] }
        effect:
          enum: [note, repaired, lost]
          description: What it says about the data. Only with `lost` may times be missing or wrong.
        count: { type: integer }
        captures:
          type: integer
          description: "How many captures have it; 0 if it concerns the upload."
        message: { type: string }
        capture: { type: [string, "null"] }
        rank: { type: [integer, "null"] }
        file: { type: [string, "null"] }
        offset: { type: [integer, "null"] }
    HealthAnalysis:
      description: Whether an analysis has all its data.
      type: object
      required:
        [analysis, available, captures_lacking, reason, message, setting]
      properties:
        analysis:
          type: string
          description: >
            timeline, links, steps, communication, idle, operators, framework_operators, shapes,
            call_stacks, memory, hardware_counters, cluster or groups.
        available:
          type: boolean
          description: "At least one capture has all that it needs."
        captures_lacking: { type: integer }
        reason:
          type: [string, "null"]
          description: >
            no_timeline, no_device_work, no_kernels, no_launch_calls, no_step_marks,
            no_collectives, no_communication_tasks, no_framework_operators, no_kernel_details,
            no_call_stacks, no_memory_records, no_hardware_counters, one_rank, no_group_metadata
            or ascend_only; or
            killed_run, where no setting would have helped.
        message: { type: [string, "null"] }
        setting:
          type: [string, "null"]
          description: "The profiler setting that would supply the data."
    HealthCapture:
      description: What one capture was read from, and how well it linked.
      type: object
      required:
        [capture, path, rank, source, timeline_file, profiler_level, error_code, warnings,
         links, unpaired_flows, unbound_flows, negative_latencies, min_latency_ns]
      properties:
        capture: { type: string }
        path: { type: string }
        rank: { type: [integer, "null"] }
        source: { type: [string, "null"] }
        timeline_file:
          type: [string, "null"]
          description: "The first file of its timeline."
        profiler_level: { type: [string, "null"] }
        error_code: { type: [string, "null"] }
        warnings: { type: integer }
        links: { type: integer }
        unpaired_flows: { type: integer }
        unbound_flows: { type: integer }
        negative_latencies:
          type: integer
          description: "Host-to-device links whose work starts before their call."
        min_latency_ns: { type: [integer, "null"] }
    InputFile:
      description: An uploaded file.
      type: object
      required:
        [path, kind, use]
      properties:
        path: { type: string }
        kind:
          type: string
          description: "Such as database, trace, kernel_table, housekeeping or unknown."
        use:
          enum: [timeline, detail, superseded, unreadable, ambiguous, ignored]
          description: >
            A superseded file repeats a better or newer one. An ambiguous one lies beside several
            captures.
    OperatorStatistic:
      description: The calls of one framework operator.
      type: object
      required:
        [name, count, host_self_ns, host_total_ns, device_self_ns, device_total_ns]
      properties:
        name: { type: string }
        count: { type: integer }
        host_self_ns: { type: integer }
        host_total_ns: { type: integer }
        device_self_ns: { type: integer }
        device_total_ns: { type: integer }
    KernelStatistic:
      description: The kernels of one operator type and core type.
      type: object
      required:
        [op_type, core_type, device, count, total_ns, min_ns, max_ns]
      properties:
        op_type: { type: [string, "null"] }
        core_type: { type: [string, "null"] }
        device: { type: [integer, "null"] }
        count: { type: integer }
        total_ns: { type: integer }
        min_ns: { type: [integer, "null"] }
        max_ns: { type: [integer, "null"] }
    CallStatistic:
      description: The calls of one CANN function.
      type: object
      required:
        [name, level, count, total_ns, min_ns, max_ns]
      properties:
        name: { type: [string, "null"] }
        level: { type: [string, "null"] }
        count: { type: integer }
        total_ns: { type: integer }
        min_ns: { type: [integer, "null"] }
        max_ns: { type: [integer, "null"] }
