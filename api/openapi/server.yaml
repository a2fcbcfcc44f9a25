paths:
  /metrics:
    get:
      tags: [server]
      summary: Get metrics for Prometheus
      description: Also served at `/metrics`, outside `/api/v1`, where Prometheus looks by default.
      responses:
        "200":
          description: The text format, version 0.0.4.
          content:
            text/plain: {}
        default: { $ref: "#/components/responses/Problem" }
  /health:
    get:
      tags: [server]
      summary: See that the server answers
      x-role: public
      security: []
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
  /openapi.json:
    get:
      tags: [server]
      summary: Get this document as JSON
      x-role: public
      security: []
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/json:
              schema: { type: object, required: [openapi, paths] }
        default: { $ref: "#/components/responses/Problem" }
  /openapi.yaml:
    get:
      tags: [server]
      summary: Get this document
      x-role: public
      security: []
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/yaml: {}
        default: { $ref: "#/components/responses/Problem" }
