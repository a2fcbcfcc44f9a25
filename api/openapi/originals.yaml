paths:
  /runs/{run}/originals.zip:
    get:
      tags: [runs]
      summary: Download the files of a run, as they were sent
      description: An archive that was uploaded comes back as the files that it held.
      parameters:
        - $ref: "#/components/parameters/run"
        - name: path
          in: query
          description: Only this file or folder.
          schema: { type: string }
      responses:
        "200":
          description: A zip, streamed.
          content:
            application/zip: {}
        default: { $ref: "#/components/responses/Problem" }
  /imports:
    post:
      tags: [runs]
      summary: Make a run from a folder or file on the server's machine
      description: >
        It must lie below a folder of `--import-root`; links below it are skipped. The reply comes
        once it has been copied.
      x-role: admin
      parameters:
        - $ref: "#/components/parameters/wait"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [path]
              additionalProperties: false
              properties:
                path: { type: string, description: Absolute. }
                name: { type: string }
                labels: { type: object, additionalProperties: { type: string } }
                soc: { type: string }
                settings: { $ref: "#/components/schemas/SettingsPatch" }
      responses:
        "201": { $ref: "#/components/responses/RunReady" }
        "202": { $ref: "#/components/responses/RunQueued" }
        "422": { $ref: "#/components/responses/RunFailed" }
        default: { $ref: "#/components/responses/Problem" }
