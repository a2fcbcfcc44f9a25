paths:
  /runs/{run}/captures/{capture}/communication/summary:
    get:
      tags: [communication]
      summary: Get the totals and packet sizes of a capture, or of one step
      parameters:
        - { name: step, in: query, schema: { type: integer } }
      responses:
        "200":
          description: The sums.
          schema: { $ref: "#/components/schemas/CommunicationSummary" }
  /runs/{run}/captures/{capture}/communication/operators/{operator}:
    get:
      tags: [communication]
      summary: Get one operator with its channels, packet sizes and links
      parameters:
        - { name: operator, in: path, required: true, schema: { type: integer } }
      responses:
        "200":
          description: The operator.
          schema: { $ref: "#/components/schemas/CommunicationDetail" }
  /runs/{run}/captures/{capture}/export/communication.json:
    get:
      tags: [communication]
      summary: Export times and bandwidths in the vendor's shape
      parameters:
        - $ref: "#/components/parameters/export_form"
        - $ref: "#/components/parameters/export_device"
      responses:
        "200":
          description: The vendor's keys and units, and no others.
          schema: { type: object, additionalProperties: { type: object } }
  /runs/{run}/captures/{capture}/export/communication_matrix.json:
    get:
      tags: [communication]
      summary: Export links in the vendor's shape
      parameters:
        - $ref: "#/components/parameters/export_form"
        - $ref: "#/components/parameters/export_device"
      responses:
        "200":
          description: The vendor's keys and units, and no others.
          schema: { type: object, additionalProperties: { type: object } }
components:
  schemas:
    CommunicationDetail:
      description: An operator with its parts.
      $ref: "#/components/schemas/CommunicationOperator"
      type: object
      required: all
      properties:
        channels: { type: array, items: { $ref: "#/components/schemas/ChannelDetail" } }
        links: { type: array, items: { $ref: "#/components/schemas/CommunicationLink" } }
    CommunicationTotals:
      description: Sums over a capture. What none of its operators tells is null.
      type: object
      required: all
      properties:
        operators: { type: integer }
        elapse_ns: { type: integer }
        transit_ns: { type: [integer, "null"], description: "Moving data." }
        wait_ns: { type: [integer, "null"], description: "Waiting for other ranks." }
        synchronization_ns:
          type: [integer, "null"]
          description: "The part of the wait before the first transfer."
        idle_ns:
          type: [integer, "null"]
          description: "Elapse less transit and wait. It can be negative."
        wait_ratio: { type: [number, "null"] }
        synchronization_ratio: { type: [number, "null"] }
        critical_transit_ns: { type: [integer, "null"] }
        critical_wait_ns: { type: [integer, "null"] }
        critical_idle_ns: { type: [integer, "null"] }
        lost_bytes: { type: [integer, "null"] }
        unclassified_bytes: { type: [integer, "null"] }
        channels: { type: array, items: { $ref: "#/components/schemas/ChannelTotal" } }
        types: { type: array, items: { $ref: "#/components/schemas/CommunicationTypeTotal" } }
    CommunicationSummary:
      $ref: "#/components/schemas/CommunicationTotals"
      required: all
      properties:
        sizes:
          description: The 2,000 packet sizes that took most time.
          type: array
          items: { $ref: "#/components/schemas/PacketSize" }
        size_count: { type: integer, description: "How many there are in all." }
    CommunicationTypeTotal:
      description: The operators of one type.
      type: object
      required: all
      properties:
        type: { type: string }
        operators: { type: integer }
        elapse_ns: { type: integer }
        size_bytes: { type: [integer, "null"] }
    ChannelTotal:
      description: A channel over a whole capture.
      $ref: "#/components/schemas/Channel"
      type: object
      required: [packets]
      properties:
        packets: { type: integer }
    ChannelDetail:
      description: A channel of one operator, with its packets.
      $ref: "#/components/schemas/OperatorChannel"
      type: object
      required: [sizes]
      properties:
        sizes: { type: array, items: { $ref: "#/components/schemas/PacketSize" } }
    WithCommunicationTotals:
      description: They cover the whole capture, whatever the filters.
      type: object
      required: [totals]
      properties:
        totals: { $ref: "#/components/schemas/CommunicationTotals" }
