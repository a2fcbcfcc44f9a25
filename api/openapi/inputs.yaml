paths:
  /runs/{run}/health:
    get:
      tags: [inputs]
      summary: Report what was read, lost and repaired, and what the analyses lack
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/lang"
      responses:
        "200":
          description: The health report.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/RunHealth" }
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
