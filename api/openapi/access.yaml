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
          schema: { $ref: "#/components/schemas/Session" }
    post:
      tags: [access]
      summary: Sign a browser in
      description: Sets an HttpOnly cookie that stands for the token for up to 30 days.
      x-role: public
      security: []
      requestBody:
        required: true
        schema:
          type: object
          required: [token]
          properties:
            token: { type: string }
      responses:
        "200":
          description: It is signed in.
          schema: { $ref: "#/components/schemas/Session" }
    delete:
      tags: [access]
      summary: Sign a browser out
      x-role: viewer
      responses:
        "204": { description: The cookie is no longer valid. The token still is. }
components:
  schemas:
    Session:
      type: object
      required: all
      properties:
        needs_token: { type: boolean, description: Whether the server runs with `--auth`. }
        name: { type: [string, "null"], description: The token's or the user's. }
        is_from_proxy: { type: boolean, description: Whether a sign-in proxy has named the user. }
        role:
          enum: [viewer, editor, admin, null]
          description: Null until signed in. Without `--auth` everyone is an admin.
