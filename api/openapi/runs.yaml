paths:
  /runs/{run}/originals.zip:
    get:
      tags: [runs]
      summary: Download the files of a run, as they were sent
      description: An archive that was uploaded comes back as the files that it held.
      parameters:
        - name: path
          in: query
          description: Only this file or folder.
          schema: { type: string }
      responses:
        "200":
          description: A zip, streamed.
          content:
            application/zip: {}
  /runs/{run}/report.html:
    get:
      tags: [runs]
      summary: Download the verdict, findings, plan and main charts as one page
      description: It opens with no server or network.
      responses:
        "200":
          description: The page.
          content:
            text/html: {}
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
        "507": { $ref: "#/components/responses/NoRoom" }
  /runs:
    post:
      tags: [runs]
      summary: Make a run from an archive or one file
      description: The reply comes only once the upload would survive a power cut.
      parameters:
        - name: name
          in: query
          description: By default `filename`, or else the time.
          schema: { type: string }
        - name: filename
          in: query
          description: The name of a body that is one file.
          schema: { type: string }
        - name: label
          in: query
          description: "`key=value`"
          schema: { type: array, items: { type: string } }
        - name: soc
          in: query
          description: The chip, where the profile does not say.
          schema: { type: string }
        - $ref: "#/components/parameters/set"
        - $ref: "#/components/parameters/wait"
      requestBody:
        required: true
        description: >
          A tar (plain, gzip, zstd or xz), a zip, or one file. It is recognised by its content,
          whatever the `Content-Type`. A multipart form (`curl -F`) can hold one such file, or many
          files with their paths; its other fields count as query parameters.
        content:
          multipart/form-data: {}
          "*/*": {}
      responses:
        "201": { $ref: "#/components/responses/RunReady" }
        "202": { $ref: "#/components/responses/RunQueued" }
        "422": { $ref: "#/components/responses/RunFailed" }
        "507": { $ref: "#/components/responses/NoRoom" }
  /runs/{run}:
    get:
      tags: [runs]
      summary: Get a run and its progress
      responses:
        "200":
          description: The run.
          schema: { $ref: "#/components/schemas/Run" }
    patch:
      tags: [runs]
      summary: Rename, label or keep a run
      parameters:
        - $ref: "#/components/parameters/if"
      requestBody:
        description: A merge patch. Labels that it does not name stay, and null removes one.
        schema:
          type: object
          additionalProperties: false
          properties:
            name: { type: string }
            labels: { type: object, additionalProperties: { type: [string, "null"] } }
            kept: { type: boolean }
            if: { $ref: "#/components/schemas/Expectation" }
      responses:
        "200":
          description: The changed run.
          schema: { $ref: "#/components/schemas/Run" }
    delete:
      tags: [runs]
      summary: Delete a run, ending any work on it
      parameters:
        - $ref: "#/components/parameters/if"
      responses:
        "204": { description: "It is gone, with its files." }
  /runs/{run}/analyses:
    post:
      tags: [runs]
      summary: Analyse again, with the same or other settings
      description: >
        Makes a new revision from the original files. The old one is served until then, and stays if
        this fails. An analysis that is under way gives way to this one.
      parameters:
        - $ref: "#/components/parameters/if"
        - $ref: "#/components/parameters/set"
        - $ref: "#/components/parameters/wait"
      requestBody:
        description: The settings to change, under `settings` or as the body itself.
        schema:
          type: object
          properties:
            settings: { $ref: "#/components/schemas/SettingsPatch" }
            if: { $ref: "#/components/schemas/Expectation" }
      responses:
        "201": { $ref: "#/components/responses/RunReady" }
        "202": { $ref: "#/components/responses/RunQueued" }
        "422": { $ref: "#/components/responses/RunFailed" }
        "507": { $ref: "#/components/responses/NoRoom" }
  /runs/{run}/cancel:
    post:
      tags: [runs]
      summary: Stop the analysis that is queued or running
      description: The files stay, and so does an earlier revision. With no analysis, nothing changes.
      responses:
        "200":
          description: The run.
          schema: { $ref: "#/components/schemas/Run" }
components:
  parameters:
    if:
      name: if
      in: query
      description: An `Expectation`, as JSON. A request with a body can have it there instead.
      schema: { type: string }
  schemas:
    Expectation:
      description: >
        Members of the resource as the client last read them. If one is no longer so, nothing is
        changed and the reply is 409 `stale`. Objects are compared key by key, and null stands for
        a key, or a baseline, that is not there.
      type: object
