components:
  parameters:
    curve_width:
      name: width
      in: query
      description: Columns to draw.
      schema: { type: integer, minimum: 1, maximum: 8000, default: 1000 }
  schemas:
    MemoryPoint:
      description: One record. It holds until the next.
      type: object
      required: all
      properties:
        time_ns: { $ref: "#/components/schemas/Instant" }
        allocated_bytes: { type: [integer, "null"] }
        reserved_bytes: { type: [integer, "null"] }
    MemoryCurve:
      description: A component with its records.
      $ref: "#/components/schemas/MemorySeries"
      required: [points]
      properties:
        points: { type: array, items: { $ref: "#/components/schemas/MemoryPoint" } }
