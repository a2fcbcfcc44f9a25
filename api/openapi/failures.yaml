paths:
  /runs/{run}/hang:
    get:
      tags: [failures]
      summary: Get what the flight records say about a hang
      description: A run with no flight record gives 404.
      responses:
        "200":
          description: The verdict, with the culprits apart from their victims.
          schema: { $ref: "#/components/schemas/Hang" }
components:
  parameters:
    snapshot_device:
      name: device
      in: query
      description: By default the snapshot's first.
      schema: { type: integer, minimum: 0 }
    snapshot_moment:
      name: at
      in: query
      description: The state with most live bytes, the last request that failed, or the end.
      schema: { enum: [peak, out_of_memory, end], default: peak }
    snapshot_baseline:
      name: baseline
      in: query
      required: true
      description: The id of the other snapshot, which may be the same.
      schema: { type: string }
    snapshot_baseline_run:
      name: baseline_run
      in: query
      description: Its run, or a baseline's name; by default this run.
      schema: { type: string }
    snapshot_baseline_device:
      name: baseline_device
      in: query
      description: Its device; by default its first.
      schema: { type: integer, minimum: 0 }
  schemas:
    HangMismatch:
      type: object
      required: all
      properties:
        group: { type: string }
        sequence: { type: integer }
        differs: { enum: [operation, dtype, size] }
