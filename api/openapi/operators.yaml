paths:
  /runs/{run}/captures/{capture}/operators:
    get:
      tags: [operators]
      summary: List time by kernel type, name or shape, or by framework operator
      description: >
        Longest device time first. With `by=operator` the items are operators; otherwise kernels.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
        - name: by
          in: query
          description: What to sum by.
          schema: { enum: [type, name, shape, operator], default: type }
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items:
                    items:
                      anyOf:
                        - $ref: "#/components/schemas/KernelTotal"
                        - $ref: "#/components/schemas/OperatorTotal"
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
components:
  schemas:
    KernelTotal:
      description: Kernel launches of one type, name or shape.
      type: object
      required:
        [name, op_type, core_type, input_shapes, input_types, input_formats, count, total_ns,
         mean_ns, min_ns, max_ns, ratio, tflops, slice]
      properties:
        name:
          type: [string, "null"]
          description: >
            The type; the kernel's name with `by=name` or where it has no type.
        op_type: { type: [string, "null"] }
        core_type: { type: [string, "null"] }
        input_shapes:
          type: [string, "null"]
          description: >
            Only with `by=shape`, as are the next two.
        input_types: { type: [string, "null"] }
        input_formats: { type: [string, "null"] }
        count: { type: integer }
        total_ns: { type: integer }
        mean_ns: { type: [integer, "null"] }
        min_ns: { type: [integer, "null"] }
        max_ns: { type: [integer, "null"] }
        ratio: { type: [number, "null"], description: "Of the time of all kernels." }
        tflops: { type: [number, "null"], description: "Achieved by its matrix multiplications." }
        slice: { type: [integer, "null"], description: "Its longest launch." }
    OperatorTotal:
      description: All calls of one framework operator. Self time leaves out those that it called.
      type: object
      required: [name, count, device_self_ns, device_total_ns, host_self_ns, host_total_ns, slice]
      properties:
        name: { type: [string, "null"] }
        count: { type: [integer, "null"] }
        device_self_ns: { type: [integer, "null"] }
        device_total_ns: { type: [integer, "null"] }
        host_self_ns: { type: [integer, "null"] }
        host_total_ns: { type: [integer, "null"] }
        slice: { type: [integer, "null"], description: "The call with the most device time." }
