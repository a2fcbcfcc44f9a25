components:
  parameters:
    sum_by:
      name: by
      in: query
      description: With `operator` the items are framework operators; otherwise kernels. `type` keeps kinds of core apart, and `op_type` does not.
      schema: { enum: [type, op_type, name, shape, operator], default: type }
  schemas:
    Total:
      anyOf:
        - $ref: "#/components/schemas/KernelTotal"
        - $ref: "#/components/schemas/OperatorTotal"
