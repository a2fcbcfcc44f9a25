# The head of the document, and what all resources share. It sorts first.
openapi: 3.1.0
info:
  title: npuscope
  version: "1"
  description: |
    Upload profiles of Huawei Ascend NPUs; read their linked timelines and analyses.

    Instants are decimal strings of nanoseconds since the epoch; durations are numbers. A key names
    its unit. What is not known is null. Objects may gain keys, and sets of codes, kinds and states
    may grow.

    Lists that take `sort` also take each key of their items as a filter: `step=3`, `rank=0,1`.

    With `--auth`, a `GET` needs a token with the role `viewer` and any other method the role `editor`,
    unless the operation's `x-role` names another. An `admin` may do all that an `editor` may, and an
    `editor` all that a `viewer` may. With no valid token the status is 401, with too low a role 403,
    and after too many wrong tokens 429.
security:
  - token: []
servers:
  - url: /api/v1
components:
  parameters:
    run:
      { name: run, in: path, required: true, schema: { type: string } }
    capture:
      { name: capture, in: path, required: true, schema: { type: string } }
    limit:
      name: limit
      in: query
      description: The most items on a page.
      schema: { type: integer, minimum: 1, maximum: 10000, default: 1000 }
    cursor:
      name: cursor
      in: query
      description: The `next` of the page before.
      schema: { type: string }
    format:
      name: format
      in: query
      description: With `csv`, every row is streamed, whatever `limit` and `cursor` say.
      schema: { enum: [json, csv], default: json }
    sort:
      name: sort
      in: query
      description: A key of the items, with `-` before it to descend. Nulls come last.
      schema: { type: string }
    q:
      name: q
      in: query
      description: Keeps the items that have this in a text, in any letter case.
      schema: { type: string }
    start_ns:
      name: start_ns
      in: query
      description: Keeps what overlaps the time from this instant.
      schema: { $ref: "#/components/schemas/Instant" }
    end_ns:
      name: end_ns
      in: query
      description: Keeps what starts before this instant.
      schema: { $ref: "#/components/schemas/Instant" }
  responses:
    Problem:
      description: The request failed.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
  schemas:
    Instant:
      description: Nanoseconds since the epoch.
      type: string
      pattern: "^-?[0-9]+$"
    InstantOrNull:
      description: Nanoseconds since the epoch.
      type: [string, "null"]
      pattern: "^-?[0-9]+$"
    Page:
      description: One page of a list.
      type: object
      required: [items, next]
      properties:
        items: { type: array }
        next: { type: [string, "null"], description: The `cursor` of the next page. }
        total: { type: [integer, "null"], description: The items on all pages. }
    Problem:
      description: RFC 9457.
      type: object
      required: [type, title, status, code, detail]
      properties:
        type: { type: string }
        title: { type: string }
        status: { type: integer }
        code: { type: string, description: "Stable, for programs." }
        detail: { type: string, description: The cause and the remedy. }
    Failure:
      description: Why a run or capture could not be analysed; null if it could.
      type: [object, "null"]
      required: [code, detail]
      properties:
        code: { type: string }
        detail: { type: string }
    Warning:
      description: Something that was skipped or repaired.
      type: object
      required: [code, count, message, file, offset]
      properties:
        code: { type: string }
        count: { type: integer }
        message: { type: string }
        file: { type: [string, "null"], description: Its path in the upload. }
        offset: { type: [integer, "null"], description: The first byte concerned. }
