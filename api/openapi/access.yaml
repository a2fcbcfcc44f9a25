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
