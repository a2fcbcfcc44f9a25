components:
  parameters:
    at_ns:
      name: at_ns
      in: query
      description: Keeps the gaps that hold this instant.
      schema: { $ref: "#/components/schemas/Instant" }
  schemas:
    WithIdleTotals:
      description: The sums over all steps and devices.
      type: object
      required: all
      properties:
        totals: { $ref: "#/components/schemas/IdleStep" }
        by_cause:
          description: In ns, with the gaps before steps and a last wait, which `totals` keeps apart.
          type: object
          additionalProperties: { type: integer }
