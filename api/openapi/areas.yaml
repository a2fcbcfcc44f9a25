paths:
  /runs/{run}/selection:
    post:
      tags: [timeline]
      summary: Sum up an area of the timeline over any number of captures
      x-role: viewer
      description: Nothing is stored. Each slice counts with its part inside the area.
      parameters:
        - name: flame
          in: query
          description: With true, an item is a path of names, and a parent comes before its children.
          schema: { type: boolean, default: false }
      requestBody:
        required: true
        schema:
          type: object
          properties:
            all:
              description: In place of `parts`, every capture, with the clocks aligned.
              type: object
              properties:
                start_ns: { type: string }
                end_ns: { type: string }
            parts:
              type: array
              items:
                type: object
                required: [capture]
                properties:
                  capture: { type: string }
                  start_ns: { type: string, description: "On that capture's own clock." }
                  end_ns: { type: string }
                  tracks: { type: array, items: { type: integer }, description: By default all. }
      responses:
        "200":
          description: The 10,000 largest totals.
          schema: { $ref: "#/components/schemas/AreaTotals" }
components:
  schemas:
    AreaTotals:
      type: object
      required: all
      properties:
        items: { type: array, items: { $ref: "#/components/schemas/AreaTotal" } }
        total: { type: integer }
    AreaTotal:
      type: object
      required: all
      properties:
        id: { type: integer }
        parent: { type: [integer, "null"] }
        name: { type: string }
        count: { type: integer }
        total_ns: { type: integer }
        self_ns: { type: integer }
        capture: { type: string, description: The one that spent most in it. }
        slice: { type: integer, description: The longest of that capture. }
