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
  /health:
    get:
      tags: [server]
      summary: See that the server answers
      x-role: public
      security: []
      responses:
        "200":
          description: It does.
          schema:
            type: object
            required: all
            properties:
              status: { const: ok }
              version: { type: string }
  /openapi.json:
    get:
      tags: [server]
      summary: Get this document as JSON
      x-role: public
      security: []
      responses:
        "200":
          description: OpenAPI 3.1.
          schema: { type: object, required: [openapi, paths] }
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
