paths:
  /runs/{run}/captures/{capture}/communication/operators/{operator}:
    get:
      tags: [communication]
      summary: Get one operator with its channels, packet sizes and links
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - { name: operator, in: path, required: true, schema: { type: integer } }
      responses:
        "200":
          description: The operator.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/CommunicationDetail" }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/export/communication.json:
    get:
      tags: [communication]
      summary: Export times and bandwidths in the vendor's shape
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/export_form"
        - $ref: "#/components/parameters/export_device"
      responses:
        "200":
          description: The vendor's keys and units, and no others.
          content:
            application/json:
              schema: { type: object, additionalProperties: { type: object } }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/export/communication_matrix.json:
    get:
      tags: [communication]
      summary: Export links in the vendor's shape
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - $ref: "#/components/parameters/export_form"
        - $ref: "#/components/parameters/export_device"
      responses:
        "200":
          description: The vendor's keys and units, and no others.
          content:
            application/json:
              schema: { type: object, additionalProperties: { type: object } }
        default: { $ref: "#/components/responses/Problem" }
components:
  schemas:
    CommunicationDetail:
      description: An operator with its parts.
      $ref: "#/components/schemas/CommunicationOperator"
      type: object
      required: [channels, links]
      properties:
        channels: { type: array, items: { $ref: "#/components/schemas/ChannelDetail" } }
        links: { type: array, items: { $ref: "#/components/schemas/CommunicationLink" } }
    CommunicationTotals:
      description: Sums over a capture. What none of its operators tells is null.
      type: object
      required:
        [operators, elapse_ns, transit_ns, wait_ns, synchronization_ns, idle_ns, wait_ratio,
         synchronization_ratio, critical_transit_ns, critical_wait_ns, critical_idle_ns, lost_bytes,
         unclassified_bytes, channels, types]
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
    CommunicationTypeTotal:
      description: The operators of one type.
      type: object
      required: [type, operators, elapse_ns, size_bytes]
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
