paths:
  /runs/{run}/steps:
    get:
      tags: [steps]
      summary: List the steps of every rank
      description: >
        By rank, device and step. Instants are on each capture's own clock.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/start_ns"
        - $ref: "#/components/parameters/end_ns"
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/RunStep" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/steps:
    get:
      tags: [steps]
      summary: List where the time of each step went
      description: >
        By device and step. A capture with no step marks has one step, whose number is null.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/start_ns"
        - $ref: "#/components/parameters/end_ns"
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/Step" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/export/step_trace_time.csv:
    get:
      tags: [steps]
      summary: Export step time in the vendor's columns
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
      responses:
        "200":
          description: One row per device and step, in microseconds.
          content:
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
components:
  schemas:
    Step:
      description: >
        One step on one device. Computing, exposed communication and free add up to its duration.
      type: object
      required:
        [step, device, duration_ns, computing_ns, exposed_communication_ns,
         overlapped_communication_ns, communication_ns, free_ns, stage_ns, bubble_ns,
         exposed_p2p_ns, preparing_ns, start_ns, end_ns, work_start_ns, work_end_ns, host_start_ns,
         host_end_ns, slice, origin, before_step_ns, wall_ns, wall_start_ns, wall_end_ns]
      properties:
        step: { type: [integer, "null"], description: "Its number." }
        device: { type: [integer, "null"] }
        duration_ns:
          type: integer
          description: "From the first start to the last end of its work."
        computing_ns: { type: integer, description: "A kernel runs." }
        exposed_communication_ns: { type: integer, description: "Only communication runs." }
        overlapped_communication_ns:
          type: integer
          description: "Communication runs beside a kernel."
        communication_ns: { type: integer, description: "Exposed plus overlapped." }
        free_ns: { type: integer, description: "Neither runs. Copies count as free." }
        stage_ns: { type: integer, description: "The duration less the bubble." }
        bubble_ns: { type: integer, description: "The time in hcom_receive operators." }
        exposed_p2p_ns:
          type: [integer, "null"]
          description: "The exposed time of all sends and receives, batched ones included."
        preparing_ns:
          type: [integer, "null"]
          description: "From its start on the host to its first work."
        start_ns:
          $ref: "#/components/schemas/InstantOrNull"
          description: "The device range: work that starts in it belongs to the step."
        end_ns: { $ref: "#/components/schemas/InstantOrNull" }
        work_start_ns: { $ref: "#/components/schemas/InstantOrNull" }
        work_end_ns: { $ref: "#/components/schemas/InstantOrNull" }
        host_start_ns: { $ref: "#/components/schemas/InstantOrNull" }
        host_end_ns: { $ref: "#/components/schemas/InstantOrNull" }
        slice: { type: [integer, "null"], description: "The slice that marks it." }
        origin:
          enum: [timeline, vendor, kernel_table]
          description: "What the figures come from."
        before_step_ns:
          type: integer
          description: "The idle gap before its first work; no part of `duration_ns`."
        wall_ns:
          type: integer
          description: "The step's length. A device's steps add up to its profiled time."
        wall_start_ns: { $ref: "#/components/schemas/InstantOrNull" }
        wall_end_ns: { $ref: "#/components/schemas/InstantOrNull" }
    RunStep:
      description: A step with its capture.
      $ref: "#/components/schemas/Step"
      type: object
      required: [capture, rank]
      properties:
        capture: { type: string }
        rank: { type: [integer, "null"] }
