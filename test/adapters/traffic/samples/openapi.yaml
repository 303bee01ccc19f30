openapi: 3.0.3
info: { title: Shop, version: "1" }
servers:
  - url: https://shop.example/api
paths:
  /items/{id}:
    parameters:
      - { name: id, in: path, required: true, example: 9007199254740993 }
    get:
      parameters:
        - { name: since, in: query, example: 2027-01-02 }
        - { name: page, in: query, schema: { type: integer, default: 1 } }
      responses:
        "200": { description: The café's item }
        "404": { description: None }
        5XX: { description: Broken }
  /items/new:
    get:
      responses:
        "200": { description: The newest }
  /orders:
    post:
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Order" }
      responses:
        "201": { description: Made }
        default: { description: Refused }
components:
  schemas:
    Order:
      required: [id, cents]
      properties:
        id: { type: integer, readOnly: true, example: 8 }
        cents: { type: number, example: 1.50 }
        parent: { $ref: "#/components/schemas/Order" }
