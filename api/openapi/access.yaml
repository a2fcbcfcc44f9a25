paths:
  /session:
    get:
      tags: [access]
      summary: See who the server takes you for
      x-role: public
      security: []
      responses:
        "200":
          description: The caller.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Session" }
        default: { $ref: "#/components/responses/Problem" }
    post:
      tags: [access]
      summary: Sign a browser in
      description: Sets an HttpOnly cookie that stands for the token for up to 30 days.
      x-role: public
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [token]
              properties:
                token: { type: string }
      responses:
        "200":
          description: It is signed in.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Session" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [access]
      summary: Sign a browser out
      x-role: viewer
      responses:
        "204": { description: The cookie is no longer valid. The token still is. }
        default: { $ref: "#/components/responses/Problem" }
  /changes:
    get:
      tags: [access]
      summary: See who changed or deleted what
      description: The newest 100,000 changes, newest first.
      x-role: admin
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/format"
      responses:
        "200":
          description: A page of changes.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Page"
                  - properties:
                      items: { type: array, items: { $ref: "#/components/schemas/RecordedChange" } }
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }
components:
  schemas:
    Session:
      type: object
      required: [needs_token, name, role]
      properties:
        needs_token: { type: boolean, description: Whether the server runs with `--auth`. }
        name: { type: [string, "null"], description: The token's. }
        role:
          enum: [viewer, editor, admin, null]
          description: Null until signed in. Without `--auth` everyone is an admin.
    RecordedChange:
      type: object
      required: [time_ns, who, address, action, detail, run, run_name, status]
      properties:
        time_ns: { $ref: "#/components/schemas/Instant" }
        who:
          type: [string, "null"]
          description: A token's name, or `local:ACCOUNT` for a command run on the server.
        address: { type: [string, "null"], description: Where the connection came from. }
        action: { type: string, description: "The method and path, or the command." }
        detail: { type: [string, "null"], description: The first 1000 bytes of a JSON body. }
        run: { type: [string, "null"] }
        run_name: { type: [string, "null"], description: As it was before the change. }
        status: { type: [integer, "null"], description: The status of the reply. }
