paths:
  /health:
    get:
      tags: [server]
      summary: See that the server answers
      responses:
        "200":
          description: It does.
          content:
            application/json:
              schema:
                type: object
                required: [status, version]
                properties:
                  status: { const: ok }
                  version: { type: string }
        default: { $ref: "#/components/responses/Problem" }
  /openapi.yaml:
    get:
      tags: [server]
      summary: Get this document
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/yaml: {}
        default: { $ref: "#/components/responses/Problem" }
