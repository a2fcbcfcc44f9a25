components:
  parameters:
    sum_by:
      name: by
      in: query
      description: With `operator` the items are framework operators; otherwise kernels.
      schema: { enum: [type, name, shape, operator], default: type }
  schemas:
    Total:
      anyOf:
        - $ref: "#/components/schemas/KernelTotal"
        - $ref: "#/components/schemas/OperatorTotal"
