paths:
  /baselines/{baseline}:
    parameters:
      - { name: baseline, in: path, required: true, schema: { type: string } }
    get:
      tags: [baselines]
      summary: Get a baseline
      responses:
        "200":
          description: The baseline.
          schema: { $ref: "#/components/schemas/Baseline" }
    put:
      tags: [baselines]
      summary: Make a name stand for a run, in place of any other
      description: >
        The name then serves wherever a run's id does, except to change, analyse or delete the run.
        It has at most 100 bytes and no space, slash or comma. Retention leaves the run alone.
        A run whose results do not cover its whole profile gives 409 `run_incomplete`.
      parameters:
        - $ref: "#/components/parameters/if"
        - name: allow_incomplete
          in: query
          description: >
            Also take a run with a capture that failed or is cut, that is still receiving files or
            being analysed again, or whose last analysis failed.
          schema: { type: boolean, default: false }
      requestBody:
        required: true
        schema:
          type: object
          required: [run]
          properties:
            run: { type: string, description: "A run that has results, or another baseline." }
            if: { $ref: "#/components/schemas/Expectation" }
      responses:
        "200":
          description: The baseline.
          schema: { $ref: "#/components/schemas/Baseline" }
    delete:
      tags: [baselines]
      summary: Remove the name, but not its run
      parameters:
        - $ref: "#/components/parameters/if"
      responses:
        "204": { description: It is gone. }
