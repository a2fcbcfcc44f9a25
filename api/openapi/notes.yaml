paths:
  /runs/{run}/notes:
    post:
      tags: [notes]
      summary: Add a note
      requestBody:
        required: true
        schema: { $ref: "#/components/schemas/NoteDraft", required: [text] }
      responses:
        "201":
          description: The note.
          schema: { $ref: "#/components/schemas/Note" }
  /runs/{run}/notes/{note}:
    parameters:
      - { name: note, in: path, required: true, schema: { type: integer } }
    patch:
      tags: [notes]
      summary: Change a note's text or view
      parameters:
        - $ref: "#/components/parameters/if"
      requestBody:
        schema: { $ref: "#/components/schemas/NoteDraft" }
      responses:
        "200":
          description: The changed note.
          schema: { $ref: "#/components/schemas/Note" }
    delete:
      tags: [notes]
      summary: Delete a note
      parameters:
        - $ref: "#/components/parameters/if"
      responses:
        "204": { description: It is gone. }
components:
  schemas:
    NoteDraft:
      type: object
      additionalProperties: false
      properties:
        if: { $ref: "#/components/schemas/Expectation", description: Only in a change. }
        text: { type: string, description: "Plain text of at most 10,000 bytes." }
        view:
          description: What follows `#/runs/ID/` in the viewer's address; null for the whole run.
          type: [string, "null"]
