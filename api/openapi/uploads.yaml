paths:
  /uploads:
    post:
      tags: [uploads]
      summary: Start a run that comes file by file
      description: The query can stand in for the body, with `key` and the names of `POST /runs`.
      parameters:
        - { name: key, in: query, schema: { type: string } }
        - { name: name, in: query, schema: { type: string } }
        - { name: label, in: query, schema: { type: array, items: { type: string } } }
        - { name: soc, in: query, schema: { type: string } }
        - $ref: "#/components/parameters/set"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                key:
                  type: string
                  description: Clients that give the same key get the same upload while it is open.
                name: { type: string }
                labels: { type: object, additionalProperties: { type: string } }
                soc: { type: string }
                settings: { $ref: "#/components/schemas/SettingsPatch" }
      responses:
        "200":
          description: The open upload that has this `key`, unchanged.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Upload" }
        "201":
          description: A new upload, whose run is `receiving`.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Upload" }
        default: { $ref: "#/components/responses/Problem" }
  /uploads/{upload}:
    parameters:
      - $ref: "#/components/parameters/upload"
    get:
      tags: [uploads]
      summary: See what has arrived, to resume
      x-role: editor
      responses:
        "200":
          description: The upload.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Upload" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      tags: [uploads]
      summary: Close an upload
      description: Drops the files that no completion has taken, and a run that was never completed.
      responses:
        "204": { description: It is closed. }
        default: { $ref: "#/components/responses/Problem" }
  /uploads/{upload}/files:
    put:
      tags: [uploads]
      summary: Send a file, or a piece of one
      description: >
        Of a piece that is cut off, what has arrived is kept. With `Content-Encoding: zstd` the body
        is decoded, and offsets, sizes and the hash are those of what it decodes to.
      parameters:
        - $ref: "#/components/parameters/upload"
        - name: path
          in: query
          required: true
          description: The file's path in the profiling folder.
          schema: { type: string }
        - name: offset
          in: query
          description: 0 starts the file anew. Any other must be its `size_bytes` so far.
          schema: { type: integer, minimum: 0, default: 0 }
        - name: size
          in: query
          description: The bytes of the whole file. Until it is given, each piece counts as the last.
          schema: { type: integer, minimum: 0 }
        - name: sha256
          in: query
          description: >
            Of the whole file, checked if this piece is its last. After `hash_mismatch` the file is
            empty again.
          schema: { type: string, pattern: "^[0-9a-fA-F]{64}$" }
        - name: replace
          in: query
          description: >
            With false, a file that is whole stays, and the piece gets `path_conflict`, unless it is
            an empty one at the file's end with the file's `sha256`. Senders that share an upload
            should say false, so that none overwrites another's file.
          schema: { type: boolean, default: true }
      requestBody:
        content:
          "*/*": {}
      responses:
        "200":
          description: The file so far, which would survive a power cut.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/UploadFile" }
        default: { $ref: "#/components/responses/Problem" }
  /uploads/{upload}/complete:
    post:
      tags: [uploads]
      summary: Analyse what has arrived
      description: The upload stays open. Completing it again makes a new revision.
      parameters:
        - $ref: "#/components/parameters/upload"
        - $ref: "#/components/parameters/wait"
        - name: partial
          in: query
          description: >
            Go on without the files that are not whole, such as those that another node is still
            sending. Otherwise they give `upload_incomplete`.
          schema: { type: boolean, default: false }
      responses:
        "201": { $ref: "#/components/responses/RunReady" }
        "202": { $ref: "#/components/responses/RunQueued" }
        "422": { $ref: "#/components/responses/RunFailed" }
        "507": { $ref: "#/components/responses/NoRoom" }
        default: { $ref: "#/components/responses/Problem" }
components:
  schemas:
    Upload:
      type: object
      required: [id, run, key, expires_ns, size_bytes, files]
      properties:
        id: { type: string }
        run: { type: string, description: The id of its run. }
        key: { type: [string, "null"] }
        expires_ns:
          $ref: "#/components/schemas/Instant"
          description: When it is closed, unless more arrives.
        size_bytes: { type: integer }
        files: { type: array, items: { $ref: "#/components/schemas/UploadFile" } }
    UploadFile:
      type: object
      required: [path, size_bytes, expected_bytes, sha256, whole]
      properties:
        path: { type: string }
        size_bytes: { type: integer, description: What has arrived. }
        expected_bytes: { type: [integer, "null"], description: The `size` that was given. }
        sha256: { type: [string, "null"], description: If it was given and matched. }
        whole: { type: boolean }
