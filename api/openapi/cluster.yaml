paths:
  /runs/{run}/cluster/collectives/{collective}:
    get:
      tags: [cluster]
      summary: Get one collective on every rank
      parameters:
        - { name: collective, in: path, required: true, schema: { type: integer } }
      responses:
        "200":
          description: The collective on every rank.
          schema: { $ref: "#/components/schemas/ClusterCollectiveDetail" }
  /runs/{run}/captures/{capture}/slices/{slice}/collective:
    get:
      tags: [cluster]
      summary: Get the collective that a slice is part of
      parameters:
        - { name: slice, in: path, required: true, schema: { type: integer } }
      responses:
        "200":
          description: The collective on every rank.
          schema: { $ref: "#/components/schemas/ClusterCollectiveDetail" }
  /runs/{run}/export/cluster_step_trace_time.csv:
    get:
      tags: [cluster]
      summary: Export every rank's and stage's step time in the vendor's columns
      responses:
        "200":
          description: The vendor's keys and units, and no others.
          content:
            text/csv: {}
  /runs/{run}/export/communication_group.json:
    get:
      tags: [cluster]
      summary: Export the groups in the vendor's shape
      responses:
        "200":
          description: The vendor's keys and units, and no others.
          schema: { type: object }
  /runs/{run}/export/cluster_communication.json:
    get:
      tags: [cluster]
      summary: Export every rank's operators in the vendor's shape
      responses:
        "200":
          description: The vendor's keys and units, and no others.
          schema: { type: object }
  /runs/{run}/export/cluster_communication_matrix.json:
    get:
      tags: [cluster]
      summary: Export the links in global ranks in the vendor's shape
      responses:
        "200":
          description: The vendor's keys and units, and no others.
          schema: { type: object }
components:
  schemas:
    ClusterCollectiveDetail:
      description: A collective with its members and its chain.
      $ref: "#/components/schemas/ClusterCollective"
      type: object
      required: all
      properties:
        participants: { type: array, items: { $ref: "#/components/schemas/ClusterParticipant" } }
        missing_ranks:
          type: array
          items: { type: integer }
          description: "Uploaded ranks that never arrived."
        chain: { type: array, items: { $ref: "#/components/schemas/ClusterHop" } }
        channels:
          description: Of the member that came last, which holds the least waiting.
          type: array
          items: { $ref: "#/components/schemas/OperatorChannel" }
    ClusterHop:
      description: One rank waiting for another. A chain runs from the victim to the cause.
      type: object
      required: all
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
    ClusterClockStep:
      description: The offset in one step.
      type: object
      required: all
      properties:
        step: { type: integer }
        offset_ns: { type: integer }
    ClusterLayout:
      description: The job's sizes, from the metadata.
      type: object
      required: all
      properties:
        tp_size: { type: [integer, "null"] }
        dp_size: { type: [integer, "null"] }
        pp_size: { type: [integer, "null"] }
        world_size: { type: [integer, "null"] }
    ClusterBlameDetail:
      description: A cause with its kernels and its most telling chain.
      $ref: "#/components/schemas/ClusterBlame"
      required: all
      properties:
        kernels: { type: array, items: { $ref: "#/components/schemas/ClusterKernel" } }
        chain: { type: array, items: { $ref: "#/components/schemas/ClusterHop" } }
