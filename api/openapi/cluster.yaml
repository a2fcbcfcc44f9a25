paths:
  /runs/{run}/cluster/ranks:
    get:
      tags: [cluster]
      summary: List the ranks, with their places and what they cost each other
      description: >
        One item for each capture. Times are sums over its steps. The sizes come from the
        metadata.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/cluster_rank"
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
                  items: { items: { $ref: "#/components/schemas/ClusterRank" } }
                  tp_size: { type: [integer, "null"] }
                  dp_size: { type: [integer, "null"] }
                  pp_size: { type: [integer, "null"] }
                  world_size: { type: [integer, "null"] }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/cluster/groups:
    get:
      tags: [cluster]
      summary: List the communication groups
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/cluster_rank"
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
                  items: { items: { $ref: "#/components/schemas/ClusterGroup" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/cluster/collectives:
    get:
      tags: [cluster]
      summary: List the collectives, matched across ranks
      description: >
        In order of start, on the aligned clock. A send and its receive are one item.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/cluster_rank"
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
                  items: { items: { $ref: "#/components/schemas/ClusterCollective" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/cluster/collectives/{collective}:
    get:
      tags: [cluster]
      summary: Get one collective on every rank
      parameters:
        - $ref: "#/components/parameters/run"
        - { name: collective, in: path, required: true, schema: { type: integer } }
      responses:
        "200":
          description: The collective on every rank.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ClusterCollectiveDetail" }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/captures/{capture}/slices/{slice}/collective:
    get:
      tags: [cluster]
      summary: Get the collective that a slice is part of
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/capture"
        - { name: slice, in: path, required: true, schema: { type: integer } }
      responses:
        "200":
          description: The collective on every rank.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ClusterCollectiveDetail" }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/cluster/participants:
    get:
      tags: [cluster]
      summary: List each rank's part in each collective
      description: >
        By capture, then start.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/cluster_rank"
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
                  items: { items: { $ref: "#/components/schemas/ClusterParticipant" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/cluster/links:
    get:
      tags: [cluster]
      summary: List the links between ranks
      description: >
        Totals over the run, in global ranks. Copies within a device are left out.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/cluster_rank"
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
                  items: { items: { $ref: "#/components/schemas/ClusterLink" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/cluster/clocks:
    get:
      tags: [cluster]
      summary: List the hosts' clocks
      description: >
        Where the captures do not name their hosts, ranks whose clocks agree make one item.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/cluster_rank"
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
                  items: { items: { $ref: "#/components/schemas/ClusterClock" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/cluster/blame:
    get:
      tags: [cluster]
      summary: List the causes of waiting
      description: >
        One item for each rank and cause, with the most waiting first.
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/cluster_rank"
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
                  items: { items: { $ref: "#/components/schemas/ClusterBlame" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/export/cluster_step_trace_time.csv:
    get:
      tags: [cluster]
      summary: Export every rank's and stage's step time in the vendor's columns
      parameters:
        - $ref: "#/components/parameters/run"
      responses:
        "200":
          description: The vendor's keys and units, and no others.
          content:
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/export/communication_group.json:
    get:
      tags: [cluster]
      summary: Export the groups in the vendor's shape
      parameters:
        - $ref: "#/components/parameters/run"
      responses:
        "200":
          description: The vendor's keys and units, and no others.
          content:
            application/json:
              schema: { type: object }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/export/cluster_communication.json:
    get:
      tags: [cluster]
      summary: Export every rank's operators in the vendor's shape
      parameters:
        - $ref: "#/components/parameters/run"
      responses:
        "200":
          description: The vendor's keys and units, and no others.
          content:
            application/json:
              schema: { type: object }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/export/cluster_communication_matrix.json:
    get:
      tags: [cluster]
      summary: Export the links in global ranks in the vendor's shape
      parameters:
        - $ref: "#/components/parameters/run"
      responses:
        "200":
          description: The vendor's keys and units, and no others.
          content:
            application/json:
              schema: { type: object }
        default: { $ref: "#/components/responses/Problem" }
components:
  schemas:
    ClusterRank:
      description: A capture among the others.
      type: object
      required:
        [capture, rank, host, stage, tp_index, dp_index, pp_index, clock, clock_offset_ns, steps,
         wall_ns, duration_ns, computing_ns, exposed_communication_ns, free_ns, excess_computing_ns,
         excess_free_ns, wait_ns, caused_wait_ns, blamed_wait_ns, late_count, straggler_votes,
         sdma_gb_per_s, rdma_gb_per_s, is_slow, is_stuck, last_collective, last_collective_name]
      properties:
        capture: { type: string }
        rank: { type: [integer, "null"] }
        host:
          type: [string, "null"]
          description: "The id of its host, where the capture has one."
        stage:
          type: [integer, "null"]
          description: "Ranks of one pipeline stage are each other's peers."
        tp_index: { type: [integer, "null"] }
        dp_index: { type: [integer, "null"] }
        pp_index: { type: [integer, "null"] }
        clock: { type: [integer, "null"], description: "An id of the clocks." }
        clock_offset_ns:
          type: integer
          description: "What views across ranks subtract from its instants."
        steps: { type: integer }
        wall_ns: { type: [integer, "null"], description: "The sum of its steps' lengths." }
        duration_ns: { type: [integer, "null"] }
        computing_ns: { type: [integer, "null"] }
        exposed_communication_ns: { type: [integer, "null"] }
        free_ns: { type: [integer, "null"] }
        excess_computing_ns:
          type: [integer, "null"]
          description: "Beyond the median of its peers, step by step."
        excess_free_ns:
          type: [integer, "null"]
          description: "The same for idle time, with the gaps between steps."
        wait_ns: { type: integer, description: "That it spent waiting for others." }
        caused_wait_ns:
          type: integer
          description: "That others spent waiting for it to arrive."
        blamed_wait_ns:
          type: integer
          description: "The exposed waiting that was followed back to it."
        late_count:
          type: integer
          description: "Collectives in which it was the last to arrive."
        straggler_votes: { type: integer, description: "Those in which it was late beyond chance." }
        sdma_gb_per_s: { type: [number, "null"] }
        rdma_gb_per_s: { type: [number, "null"] }
        is_slow: { type: boolean }
        is_stuck: { type: boolean, description: "It is in a collective that never ended." }
        last_collective:
          type: [integer, "null"]
          description: "The id of the last one that it entered."
        last_collective_name: { type: [string, "null"] }
    ClusterGroup:
      description: Ranks that communicate with each other.
      type: object
      required:
        [id, hash, identifier, role, size, ranks, uploaded_ranks, has_collectives, has_p2p,
         collectives, transfer_ns, wait_ns]
      properties:
        id: { type: integer }
        hash:
          type: string
          description: >
            Only three digits where the capture holds no more. For NCCL, the group's name.
        identifier: { type: [string, "null"] }
        role: { type: [string, "null"], description: "tp, dp, pp, default_group..." }
        size: { type: [integer, "null"] }
        ranks:
          type: array
          items: { type: integer }
          description: "Its members where the metadata lists them, else those uploaded."
        uploaded_ranks: { type: array, items: { type: integer } }
        has_collectives: { type: boolean }
        has_p2p: { type: boolean }
        collectives: { type: integer }
        transfer_ns: { type: integer }
        wait_ns: { type: integer, description: "Summed over its ranks." }
    ClusterCollective:
      description: One call across its ranks, or a send with its receive.
      type: object
      required:
        [id, name, type, group, group_hash, role, step, sequence, ranks, members, missing, state,
         size_bytes, data_type, start_ns, end_ns, transfer_ns, typical_transfer_ns, is_outlier,
         includes_waiting, algorithm_gb_per_s, bus_gb_per_s, wait_ns, longest_wait_ns, late_rank,
         late_capture, cause, blame, root_rank]
      properties:
        id: { type: integer }
        name: { type: [string, "null"] }
        type: { type: string, description: "allreduce, allgather, send..." }
        group: { type: integer }
        group_hash: { type: string }
        role: { type: [string, "null"] }
        step: { type: [integer, "null"] }
        sequence: { type: integer, description: "Its number within the group." }
        ranks: { type: [integer, "null"], description: "How many take part." }
        members: { type: integer, description: "How many of them were found." }
        missing: { type: integer, description: "How many were uploaded and lack it." }
        state: { type: string, description: "matched, alone, incomplete, mismatched or hung." }
        size_bytes: { type: [integer, "null"], description: "The whole buffer." }
        data_type: { type: [string, "null"] }
        start_ns: { $ref: "#/components/schemas/Instant" }
        end_ns: { $ref: "#/components/schemas/Instant" }
        transfer_ns: { type: integer, description: "The shortest time that a member spent in it." }
        typical_transfer_ns:
          type: [integer, "null"]
          description: "The median of its type, size and number of ranks."
        is_outlier:
          type: boolean
          description: "Its transfer time is far from the others of its kind."
        includes_waiting:
          type: boolean
          description: "A member was not found, so the transfer time may be too long."
        algorithm_gb_per_s: { type: [number, "null"], description: "Size over transfer time." }
        bus_gb_per_s:
          type: [number, "null"]
          description: "The same, scaled as nccl-tests does."
        wait_ns: { type: [integer, "null"], description: "Summed over its members." }
        longest_wait_ns: { type: [integer, "null"] }
        late_rank: { type: [integer, "null"] }
        late_capture: { type: [string, "null"] }
        cause:
          type: [string, "null"]
          description: >
            Why that rank was late: computing, host, transfer, stage, unknown or held_up.
        blame:
          type: [integer, "null"]
          description: "The id of the cause at the end of its chain."
        root_rank: { type: [integer, "null"], description: "The rank at the end of its chain." }
    ClusterCollectiveDetail:
      description: A collective with its members and its chain.
      $ref: "#/components/schemas/ClusterCollective"
      type: object
      required:
        [participants, missing_ranks, chain]
      properties:
        participants: { type: array, items: { $ref: "#/components/schemas/ClusterParticipant" } }
        missing_ranks:
          type: array
          items: { type: integer }
          description: "Uploaded ranks that never arrived."
        chain: { type: array, items: { $ref: "#/components/schemas/ClusterHop" } }
    ClusterParticipant:
      description: One rank's part in a collective.
      type: object
      required:
        [collective, capture, rank, slice, name, start_ns, own_start_ns, duration_ns, wait_ns,
         transfer_ns, element_count, data_type, is_late, is_straggler]
      properties:
        collective: { type: integer }
        capture: { type: string }
        rank: { type: [integer, "null"] }
        slice: { type: [integer, "null"] }
        name: { type: [string, "null"] }
        start_ns: { $ref: "#/components/schemas/Instant", description: "On the aligned clock." }
        own_start_ns:
          $ref: "#/components/schemas/Instant"
          description: "On its capture's clock."
        duration_ns: { type: integer }
        wait_ns: { type: [integer, "null"] }
        transfer_ns: { type: [integer, "null"] }
        element_count: { type: [integer, "null"] }
        data_type: { type: [string, "null"] }
        is_late: { type: boolean, description: "It arrived last." }
        is_straggler: { type: boolean, description: "It was late beyond chance." }
    ClusterHop:
      description: One rank waiting for another. A chain runs from the victim to the cause.
      type: object
      required:
        [collective, name, role, step, waiting_rank, waiting_capture, late_rank, late_capture,
         wait_ns, cause]
      properties:
        collective: { type: integer }
        name: { type: string }
        role: { type: [string, "null"] }
        step: { type: [integer, "null"] }
        waiting_rank: { type: [integer, "null"] }
        waiting_capture: { type: string }
        late_rank: { type: [integer, "null"] }
        late_capture: { type: string }
        wait_ns: { type: integer }
        cause: { type: string, description: "held_up, until the last hop." }
    ClusterLink:
      description: What one rank moved to or from another.
      type: object
      required:
        [src, dst, transport, capture, group, size_bytes, transit_ns, bandwidth_gb_per_s,
         relative_speed, is_slow]
      properties:
        src:
          type: [integer, "null"]
          description: "The rank that recorded it, even where it read from the other."
        dst:
          type: [integer, "null"]
          description: "Null if the members of the group are not known."
        transport: { type: [string, "null"], description: "HCCS, RDMA, PCIE, SIO..." }
        capture: { type: string }
        group: { type: integer, description: "The group that used it most." }
        size_bytes: { type: integer }
        transit_ns: { type: integer }
        bandwidth_gb_per_s: { type: [number, "null"] }
        relative_speed:
          type: [number, "null"]
          description: "Against like transfers on other links: 1 is usual."
        is_slow: { type: boolean }
    ClusterClock:
      description: A host's clock against that of the lowest rank.
      type: object
      required:
        [id, host, ranks, offset_ns, error_ns, samples, drift_ns, is_applied, steps]
      properties:
        id: { type: integer }
        host: { type: [string, "null"] }
        ranks: { type: array, items: { type: integer } }
        offset_ns:
          type: [integer, "null"]
          description: "How far it is ahead. Null if no collective ties it to the first."
        error_ns:
          type: [integer, "null"]
          description: "The median absolute deviation, summed over the hosts on the way."
        samples: { type: integer }
        drift_ns:
          type: [integer, "null"]
          description: "The offset in its last step less that in its first."
        is_applied: { type: boolean }
        steps: { type: array, items: { $ref: "#/components/schemas/ClusterClockStep" } }
    ClusterClockStep:
      description: The offset in one step.
      type: object
      required:
        [step, offset_ns]
      properties:
        step: { type: integer }
        offset_ns: { type: integer }
    ClusterBlame:
      description: Where chains of waiting end.
      type: object
      required:
        [id, capture, rank, cause, wait_ns, collectives, name, idle_cause, call_site, slice,
         own_start_ns, own_end_ns, kernels, chain]
      properties:
        id: { type: integer }
        capture: { type: string }
        rank: { type: [integer, "null"] }
        cause: { type: string, description: "computing, host, transfer, stage or unknown." }
        wait_ns: { type: integer, description: "Summed over ranks, without what kernels hid." }
        collectives: { type: integer }
        name:
          type: [string, "null"]
          description: "The kernel, the host's operator or the long collective."
        idle_cause: { type: [string, "null"], description: "For a host, as in the idle gaps." }
        call_site: { type: [string, "null"] }
        slice: { type: [integer, "null"] }
        own_start_ns:
          $ref: "#/components/schemas/Instant"
          description: "Where its chain ends, on its capture's clock."
        own_end_ns: { $ref: "#/components/schemas/Instant" }
        kernels: { type: array, items: { $ref: "#/components/schemas/ClusterKernel" } }
        chain: { type: array, items: { $ref: "#/components/schemas/ClusterHop" } }
    ClusterKernel:
      description: A kernel that took a rank longer than a typical peer.
      type: object
      required:
        [name, excess_ns, ratio, slice]
      properties:
        name: { type: [string, "null"] }
        excess_ns: { type: integer }
        ratio: { type: [number, "null"], description: "Null if the peer does not run it." }
        slice: { type: [integer, "null"] }
