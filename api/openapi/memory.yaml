paths:
  /runs/{run}/captures/{capture}/memory:
    get:
      tags: [memory]
      summary: List the peak and growth of each component's device memory
      description: >
        The first item of a device is the component that allocates most; live blocks are those at
        its peak.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/MemorySeries" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/memory/curves:
    get:
      tags: [memory]
      summary: List the same with their curves
      description: >
        Each column of the width keeps its lowest and highest records, so no peak is lost. The
        nearest record beyond each end of the window is included.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/start_ns"
        - $ref: "#/components/parameters/end_ns"
        - name: width
          in: query
          description: Columns to draw.
          schema: { type: integer, minimum: 1, maximum: 8000, default: 1000 }
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/MemorySeries" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/memory/live:
    get:
      tags: [memory]
      summary: List the blocks that were allocated at the peak, largest first
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/LiveBlock" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/memory/steps:
    get:
      tags: [memory]
      summary: List each component's memory by step
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/MemoryStep" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/memory/modules:
    get:
      tags: [memory]
      summary: List the peak of each CANN module, largest first
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/MemoryModule" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
components:
  schemas:
    MemorySeries:
      description: One component on one device. Its use is what is allocated, else what is reserved.
      type: object
      required:
        [id, component, device, peak_allocated_bytes, peak_reserved_bytes, peak_ns, live_bytes,
         growth_per_step_bytes, samples]
      properties:
        id: { type: integer }
        component: { type: [string, "null"] }
        device: { type: [integer, "null"] }
        peak_allocated_bytes: { type: [integer, "null"] }
        peak_reserved_bytes: { type: [integer, "null"] }
        peak_ns: { $ref: "#/components/schemas/Instant", description: "When its use first peaked." }
        live_bytes:
          type: [integer, "null"]
          description: >
            In the live blocks. The rest of the peak was allocated before the profile began.
        growth_per_step_bytes:
          type: [integer, "null"]
          description: >
            The median over two or more steps.
        samples: { type: integer }
        points: { type: array, items: { $ref: "#/components/schemas/MemoryPoint" } }
    MemoryPoint:
      description: One record. It holds until the next.
      type: object
      required: [time_ns, allocated_bytes, reserved_bytes]
      properties:
        time_ns: { $ref: "#/components/schemas/Instant" }
        allocated_bytes: { type: [integer, "null"] }
        reserved_bytes: { type: [integer, "null"] }
    LiveBlock:
      description: A block that was allocated at its device's peak.
      type: object
      required: [name, device, size_bytes, start_ns, release_ns, slice]
      properties:
        name: { type: [string, "null"], description: "The operator that asked for it." }
        device: { type: [integer, "null"] }
        size_bytes: { type: integer }
        start_ns: { $ref: "#/components/schemas/InstantOrNull" }
        release_ns: { $ref: "#/components/schemas/InstantOrNull" }
        slice: { type: [integer, "null"], description: "That call of the operator." }
    MemoryStep:
      description: The use of one component in the host range of one step.
      type: object
      required: [step, component, device, start_bytes, end_bytes, peak_bytes, growth_bytes]
      properties:
        step: { type: integer }
        component: { type: [string, "null"] }
        device: { type: [integer, "null"] }
        start_bytes: { type: integer }
        end_bytes: { type: integer }
        peak_bytes: { type: integer }
        growth_bytes: { type: integer }
    MemoryModule:
      description: The most that one CANN module reserved.
      type: object
      required: [component, device, peak_reserved_bytes, peak_ns]
      properties:
        component: { type: [string, "null"] }
        device: { type: [integer, "null"] }
        peak_reserved_bytes: { type: integer }
        peak_ns: { $ref: "#/components/schemas/InstantOrNull" }
