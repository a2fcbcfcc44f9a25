components:
  parameters:
    lang:
      name: lang
      in: query
      description: English or Simplified Chinese.
      schema: { enum: [en, zh], default: en }
  schemas:
    Evidence:
      description: A view that shows the finding. Instants are on the capture's own clock.
      type: object
      required: all
      properties:
        kind:
          type: string
          description: >
            slices, range, step, collective, link, clocks, communication, idle, operators, memory,
            model, efficiency, parallelism, path, kernels or hang; or artifact or snapshot, whose id
            is then in `capture`.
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
      required: all
      properties:
        name: { type: string }
        type: { enum: [string, integer, number] }
        default: { type: [string, number] }
        minimum: { type: [integer, "null"] }
        maximum: { type: [integer, "null"] }
        description: { type: string }
    Verdict:
      description: What the findings come to.
      type: object
      required: all
      properties:
        verdict: { type: string, description: "The diagnosis, and for a language model the job too." }
        diagnosis: { type: string, description: "What costs most, in one sentence." }
        job:
          type: [string, "null"]
          description: What the job is, by its iterations and layers. Null if the run does not tell.
        profiled_ns: { type: integer, description: The time that impacts are a share of. }
    FindingSubject:
      description: Its keys depend on the finding's code.
      type: object
      properties:
        rank: { type: [integer, "null"] }
        ranks: { type: array, items: { type: integer } }
        collective: { type: [integer, "null"] }
      additionalProperties: true
