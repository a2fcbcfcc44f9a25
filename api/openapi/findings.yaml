paths:
  /runs/{run}/findings:
    get:
      tags: [findings]
      summary: List what slows the job, largest impact first
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
        - name: lang
          in: query
          description: English or Simplified Chinese.
          schema: { enum: [en, zh], default: en }
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/Finding" } }
                  verdict: { type: string, description: The run in one sentence. }
                  profiled_ns: { type: integer, description: The time that impacts are a share of. }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /settings:
    get:
      tags: [findings]
      summary: List the settings that an analysis takes
      responses:
        "200":
          description: Every setting.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/Setting" } }
        default: { $ref: "#/components/responses/Problem" }
components:
  schemas:
    Finding:
      description: One cause, however many ranks it shows on.
      type: object
      required:
        [id, code, severity, impact_ns, impact_ratio, title, detail, action, subject, evidence]
      properties:
        id: { type: integer, description: "Its place in the ranking." }
        code: { type: string }
        severity: { enum: [info, low, medium, high, critical] }
        impact_ns:
          type: integer
          description: >
            The wall-clock time that a fix could take off the profiled part of the job.
        impact_ratio: { type: [number, "null"], description: "Of `profiled_ns`." }
        title: { type: string }
        detail: { type: string }
        action: { type: [string, "null"] }
        subject: { type: object, additionalProperties: true }
        evidence: { type: array, items: { $ref: "#/components/schemas/Evidence" } }
    Evidence:
      description: A view that shows the finding. Instants are on the capture's own clock.
      type: object
      required: [kind, label, capture, rank, slices, start_ns, end_ns, step, collective, src, dst, item]
      properties:
        kind:
          type: string
          description: >
            slices, range, step, collective, link, clocks, communication, idle, operators, memory,
            kernels, or artifact, whose id is then in `capture`.
        label: { type: string }
        capture: { type: [string, "null"] }
        rank: { type: [integer, "null"] }
        slices: { type: array, items: { type: integer } }
        start_ns: { $ref: "#/components/schemas/InstantOrNull" }
        end_ns: { $ref: "#/components/schemas/InstantOrNull" }
        step: { type: [integer, "null"] }
        collective:
          type: [integer, "null"]
          description: >
            Its `id` among the collectives across ranks.
        src: { type: [integer, "null"] }
        dst: { type: [integer, "null"] }
        item: { type: [string, "null"], description: What to select on the page. }
    Setting:
      description: Something that a user can change about the analysis of a run.
      type: object
      required: [name, type, default, minimum, maximum, description]
      properties:
        name: { type: string }
        type: { enum: [string, integer, number] }
        default: { type: [string, number] }
        minimum: { type: [integer, "null"] }
        maximum: { type: [integer, "null"] }
        description: { type: string }
