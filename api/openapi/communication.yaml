paths:
  /runs/{run}/captures/{capture}/communication:
    get:
      tags: [communication]
      summary: List the communication operators, with their totals
      description: >
        In order of start. `totals` covers the whole capture, whatever the filters.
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
      responses:
        "200":
          description: A page of the list.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: { items: { $ref: "#/components/schemas/CommunicationOperator" } }
                  totals: { $ref: "#/components/schemas/CommunicationTotals" }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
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
  /runs/{run}/captures/{capture}/communication/channels:
    get:
      tags: [communication]
      summary: List the bandwidth of each operator on each channel
      description: >
        Channels that an operator did not use are left out.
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
                  items: { items: { $ref: "#/components/schemas/OperatorChannel" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/communication/sizes:
    get:
      tags: [communication]
      summary: List the bandwidth by packet size
      description: >
        Over the whole capture, smallest first. SDMA lists only packets on no other channel.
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
                  items: { items: { $ref: "#/components/schemas/PacketSize" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/communication/links:
    get:
      tags: [communication]
      summary: List the links of each group
      description: >
        Over the whole capture. `/runs/{run}/cluster/links` has them in global ranks.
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
                  items: { items: { $ref: "#/components/schemas/GroupLink" } }
            text/csv: {}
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
    CommunicationOperator:
      description: >
        A collective, send or receive. Times are the vendor's, of the master plane, unless critical.
      type: object
      required:
        [id, name, type, is_p2p, group, group_hash, step, device, slice, start_ns, duration_ns,
         elapse_ns, transit_ns, wait_ns, synchronization_ns, idle_ns, wait_ratio,
         synchronization_ratio, master_plane, critical_plane, critical_transit_ns, critical_wait_ns,
         critical_synchronization_ns, critical_idle_ns, element_count, data_type, algorithm,
         size_bytes, transit_bytes, lost_bytes, unclassified_bytes, irregular_runs,
         unaligned_copies, origin]
      properties:
        id: { type: integer }
        name: { type: [string, "null"] }
        type:
          type: string
          description: "The true one: allreduce, reducescatter, alltoallv, send, batchsendrecv..."
        is_p2p: { type: boolean }
        group: { type: [string, "null"], description: "The group's identifier." }
        group_hash:
          type: [string, "null"]
          description: "Its hash; else the hash's last three digits; for NCCL the group's name."
        step: { type: [integer, "null"] }
        device: { type: [integer, "null"] }
        slice: { type: [integer, "null"] }
        start_ns: { $ref: "#/components/schemas/InstantOrNull", description: "As on the timeline." }
        duration_ns: { type: [integer, "null"], description: "As on the timeline." }
        elapse_ns: { type: [integer, "null"] }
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
        master_plane: { type: [integer, "null"] }
        critical_plane:
          type: [integer, "null"]
          description: "The one with the most transit and wait."
        critical_transit_ns: { type: [integer, "null"] }
        critical_wait_ns: { type: [integer, "null"] }
        critical_synchronization_ns: { type: [integer, "null"] }
        critical_idle_ns: { type: [integer, "null"] }
        element_count: { type: [integer, "null"] }
        data_type: { type: [string, "null"] }
        algorithm: { type: [string, "null"] }
        size_bytes:
          type: [integer, "null"]
          description: "The element count times the width of the data type."
        transit_bytes:
          type: [integer, "null"]
          description: "Moved to or from other ranks, on all planes."
        lost_bytes:
          type: [integer, "null"]
          description: "Dropped by the vendor's rules for RDMA runs."
        unclassified_bytes:
          type: [integer, "null"]
          description: "Of copies with a transport that the vendor ignores, such as UB."
        irregular_runs:
          type: [integer, "null"]
          description: "RDMA runs that are open, go to several peers or swallow a transfer."
        unaligned_copies:
          type: [integer, "null"]
          description: "Remote copies over 512 bytes that are no multiple of 512."
        origin:
          enum: [tasks, vendor, operator]
          description: "What the figures come from. An operator alone gives only elapse."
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
    Channel:
      description: Transfers over one kind of connection.
      type: object
      required: [channel, transit_bytes, transit_ns, bandwidth_gb_per_s, large_packet_ratio]
      properties:
        channel:
          enum: [RDMA, HCCS, PCIE, SDMA, SIO]
          description: "SDMA includes HCCS, PCIE and SIO."
        transit_bytes: { type: integer }
        transit_ns: { type: integer, description: "Summed over parallel planes." }
        bandwidth_gb_per_s: { type: [number, "null"], description: "The mean per link." }
        large_packet_ratio:
          type: [number, "null"]
          description: "Packets over 0.5 MB for RDMA, else 32 MB. Always 0 for SDMA."
    ChannelTotal:
      description: A channel over a whole capture.
      $ref: "#/components/schemas/Channel"
      type: object
      required: [packets]
      properties:
        packets: { type: integer }
    OperatorChannel:
      description: A channel of one operator.
      $ref: "#/components/schemas/Channel"
      type: object
      required: [operator]
      properties:
        operator: { type: integer, description: "The operator's `id`." }
    ChannelDetail:
      description: A channel of one operator, with its packets.
      $ref: "#/components/schemas/OperatorChannel"
      type: object
      required: [sizes]
      properties:
        sizes: { type: array, items: { $ref: "#/components/schemas/PacketSize" } }
    PacketSize:
      description: The packets of one size on one channel.
      type: object
      required: [channel, size_bytes, packets, transit_ns, bandwidth_gb_per_s]
      properties:
        channel: { type: string }
        size_bytes: { type: integer, description: "Of one packet." }
        packets: { type: integer }
        transit_ns: { type: integer }
        bandwidth_gb_per_s: { type: [number, "null"] }
    CommunicationLink:
      description: Transfers between two places in a group.
      type: object
      required: [src_rank, dst_rank, transport, transit_bytes, transit_ns, bandwidth_gb_per_s]
      properties:
        src_rank:
          type: integer
          description: "The recording rank, even where it reads from the other."
        dst_rank: { type: integer }
        transport:
          type: [string, "null"]
          description: "Of the last transfer: LOCAL, HCCS, PCIE, SIO, RDMA..."
        transit_bytes: { type: integer }
        transit_ns: { type: integer }
        bandwidth_gb_per_s: { type: [number, "null"] }
    GroupLink:
      description: A link over a whole capture.
      $ref: "#/components/schemas/CommunicationLink"
      type: object
      required: [device, group_hash]
      properties:
        device: { type: [integer, "null"] }
        group_hash: { type: [string, "null"] }
