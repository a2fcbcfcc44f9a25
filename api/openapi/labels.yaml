paths:
  /labels:
    get:
      tags: [runs]
      summary: List the labels that runs have
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
      responses:
        "200":
          description: A page of labels, in the order of their text.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/LabelUse" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
components:
  schemas:
    LabelUse:
      type: object
      required: [label, run_count]
      properties:
        label: { type: string, description: "`key=value`, as the `label` of a query takes it." }
        run_count: { type: integer, description: How many runs have it. }
