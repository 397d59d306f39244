# The server adds a path for each query in the registry (internal/operation).
openapi: 3.0.3
info:
  title: riffle
  version: "1"
  description: |
    Data lineage queries, notes, and a receiver for OpenLineage events. A response is the JSON that
    the command of the same name prints with `--json`. Fields may be added.

    A list holds one page, and its `total` counts all. While there is more, a `Link` header names the next page.
    The header `Riffle-Generation` changes when the store does, as it may between two pages.

    On a lake, `rank` is 0, a path takes a node's id in place of its UUID, and `partial` marks a result that stopped at its budget.
    A query that a lake does not support gets 501, and a failure to read it 502.
security:
  - token: []
paths:
  /healthz:
    get:
      operationId: health
      summary: Whether the server responds, and how old its data is
      security: []
      responses:
        "200":
          description: The server responds
          content: { application/json: { schema: { $ref: "#/components/schemas/Health" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/v1/openapi.yaml:
    get:
      operationId: describe
      summary: This document
      responses:
        "200":
          description: The document
          content: { application/yaml: { schema: { type: object } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/v1/nodes/{uuid}:
    get:
      operationId: showByUUID
      summary: All that is known of a node
      parameters:
        - $ref: "#/components/parameters/uuid"
      responses:
        "200": { $ref: "#/components/responses/Page" }
        default: { $ref: "#/components/responses/Refusal" }
  /api/v1/nodes/{kind}/{key}:
    get:
      operationId: show
      summary: All that is known of a node
      parameters:
        - { name: kind, in: path, required: true, schema: { type: string }, example: table }
        - name: key
          in: path
          required: true
          description: What follows the colon in its id, or a name or an unambiguous tail of one. Percent-encode it; slashes and colons may stay.
          schema: { type: string }
          example: core.orders
      responses:
        "200": { $ref: "#/components/responses/Page" }
        default: { $ref: "#/components/responses/Refusal" }
  /api/v1/edges/{uuid}:
    get:
      operationId: edges
      summary: A node's edges, those that leave it first
      parameters:
        - $ref: "#/components/parameters/uuid"
        - { name: direction, in: query, schema: { type: string, enum: [both, in, out], default: both } }
        - { name: relation, in: query, schema: { type: string }, example: feeds }
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/offset"
      responses:
        "200":
          description: A page of edges
          content:
            application/json:
              schema:
                type: object
                required: [total, results]
                properties:
                  total: { type: integer }
                  results: { type: array, items: { $ref: "#/components/schemas/Edge" } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/v1/edges/{from}/{relation}/{to}:
    get:
      operationId: edge
      summary: One edge, with what its sources say of it
      parameters:
        - { name: from, in: path, required: true, schema: { type: string, format: uuid } }
        - { name: relation, in: path, required: true, schema: { type: string }, example: feeds }
        - { name: to, in: path, required: true, schema: { type: string, format: uuid } }
      responses:
        "200":
          description: The edge
          content: { application/json: { schema: { $ref: "#/components/schemas/Edge" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/v1/notes:
    post:
      operationId: writeNote
      summary: Write a note under the token's name. It needs the scope write.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Note" } } }
      responses:
        "200":
          description: The note is on disk, and this is its node
          content: { application/json: { schema: { $ref: "#/components/schemas/Node" } } }
        default: { $ref: "#/components/responses/Refusal" }
  /api/v1/lineage:
    post:
      operationId: receiveEvent
      summary: Receive an OpenLineage event, or an array of them, plain or gzip. It needs the scope write.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - $ref: "#/components/schemas/Event"
                - { type: array, items: { $ref: "#/components/schemas/Event" } }
      responses:
        "200": { $ref: "#/components/responses/Receipt" }
        default: { $ref: "#/components/responses/Refusal" }
  /api/v1/lineage/batch:
    post:
      operationId: receiveBatch
      summary: Receive an array of OpenLineage events, plain or gzip. It needs the scope write.
      requestBody:
        required: true
        content: { application/json: { schema: { type: array, maxItems: 100000, items: { $ref: "#/components/schemas/Event" } } } }
      responses:
        "200": { $ref: "#/components/responses/Receipt" }
        default: { $ref: "#/components/responses/Refusal" }
components:
  securitySchemes:
    token: { type: http, scheme: bearer }
  parameters:
    uuid: { name: uuid, in: path, required: true, schema: { type: string, format: uuid } }
    limit: { name: limit, in: query, description: The size of a page; 0 for all, schema: { type: integer, minimum: 0, default: 100 } }
    offset: { name: offset, in: query, description: How many to pass over, schema: { type: integer, minimum: 0, default: 0 } }
  responses:
    Page:
      description: The node
      content: { application/json: { schema: { $ref: "#/components/schemas/Page" } } }
    Receipt:
      description: The valid events are on disk. If none is valid, the status is 400.
      content:
        application/json:
          schema:
            type: object
            required: [status, summary, failed_events]
            properties:
              status: { type: string, enum: [success, partial_success] }
              summary:
                type: object
                required: [received, successful, failed]
                properties: { received: { type: integer }, successful: { type: integer }, failed: { type: integer } }
              failed_events:
                type: array
                items:
                  type: object
                  required: [index, reason]
                  properties: { index: { type: integer, description: From 0 }, reason: { type: string } }
    Refusal:
      description: |
        400 a bad request or event; 401 no known token; 403 the token lacks the scope; 404 no such node, edge or path;
        405 the wrong method; 408 a body that is too slow; 409 an ambiguous ref; 413 a body that is too large;
        415 an encoding other than gzip; 500 the server's own failure; 501 a server that takes no events; 503 try again later.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: { type: string }
              candidates: { $ref: "#/components/schemas/Nodes" }
  schemas:
    Texts: { type: array, items: { type: string } }
    Node:
      type: object
      required: [id, kind, name, aliases, rank]
      properties:
        id: { type: string, example: "table:core.orders" }
        kind: { type: string }
        name: { type: string }
        aliases: { $ref: "#/components/schemas/Texts" }
        rank: { type: number }
        views: { type: integer, description: In 28 days }
        updated: { type: string, format: date-time }
        health: { type: string, description: The worst that is known of it, example: failed }
    Nodes: { type: array, items: { $ref: "#/components/schemas/Node" } }
    Page:
      allOf:
        - $ref: "#/components/schemas/Node"
        - type: object
          required: [uuid, description, owners, columns, tags, props, sources]
          properties:
            uuid: { type: string, format: uuid }
            description: { type: string }
            owners: { $ref: "#/components/schemas/Nodes" }
            columns:
              type: array
              items:
                type: object
                required: [name]
                properties: { name: { type: string }, type: { type: string }, description: { type: string } }
            tags: { $ref: "#/components/schemas/Texts" }
            props: { type: object }
            sources: { $ref: "#/components/schemas/Texts" }
            upstream: { type: integer, description: How many nodes directly feed it }
            downstream: { type: integer }
    Edge:
      type: object
      required: [from, rel, to]
      properties:
        from: { $ref: "#/components/schemas/Node" }
        rel: { type: string }
        to: { $ref: "#/components/schemas/Node" }
        ops: { $ref: "#/components/schemas/Texts" }
        via: { $ref: "#/components/schemas/Texts" }
        columns: { type: array, description: Pairs of a column and the one that it feeds, items: { $ref: "#/components/schemas/Texts" } }
        indirect: { type: array, description: Pairs whose first only filters or joins, items: { $ref: "#/components/schemas/Texts" } }
        count: { type: integer, description: Of uses in 28 days }
        sources: { $ref: "#/components/schemas/Texts" }
    Note:
      type: object
      required: [action, ref]
      additionalProperties: false
      properties:
        action: { type: string, enum: [describe, comment, tag, certify, deprecate, favorite, follow, pin, own, link] }
        ref: { type: string }
        text: { type: string, description: "The description, comment or tag" }
        other: { type: string, description: "The owner, the team that pins, the successor, or the node that a link starts at" }
        rel: { type: string, description: Of a link; feeds unless given }
        "off": { type: boolean, description: "Take back what the action does, except for a comment" }
    Event:
      type: object
      description: A run, job or dataset event, as https://openlineage.io/spec describes it
      required: [eventTime]
      properties:
        eventTime: { type: string }
    Health:
      type: object
      required: [status, generation, age_seconds, oldest_age_seconds, events_waiting_seconds]
      properties:
        status:
          type: string
          enum: [ok, behind]
          description: Behind if the store's newest generation cannot be opened, or events have waited five minutes
        generation: { type: integer }
        newest: { type: string, format: date-time, description: When the newest source's data was true }
        oldest: { type: string, format: date-time }
        age_seconds: { type: integer, nullable: true, description: Of the newest source; null for an empty store }
        oldest_age_seconds: { type: integer, nullable: true }
        events_waiting_seconds: { type: integer }
