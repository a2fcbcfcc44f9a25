paths:
  /runs/{run}/notes:
    parameters:
      - $ref: "#/components/parameters/run"
    post:
      tags: [notes]
      summary: Add a note
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NoteDraft", required: [text] }
      responses:
        "201":
          description: The note.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Note" }
        default: { $ref: "#/components/responses/Problem" }
  /runs/{run}/notes/{note}:
    parameters:
      - $ref: "#/components/parameters/run"
      - { name: note, in: path, required: true, schema: { type: integer } }
    patch:
      tags: [notes]
      summary: Change a note's text or view
      parameters:
        - $ref: "#/components/parameters/if"
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NoteDraft" }
      responses:
        "200":
          description: The changed note.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Note" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [notes]
      summary: Delete a note
      parameters:
        - $ref: "#/components/parameters/if"
      responses:
        "204": { description: It is gone. }
        default: { $ref: "#/components/responses/Problem" }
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
