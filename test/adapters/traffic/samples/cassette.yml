---
http_interactions:
- request:
    method: post
    uri: https://shop.example/api/orders?q=café
    body:
      encoding: UTF-8
      string: '{"cents":1.50}'
    headers:
      Content-Type:
      - application/json
      X-Shop:
      - '007'
  response:
    status:
      code: 201
      message: Created
    headers:
      Content-Type:
      - application/json
    body:
      encoding: ASCII-8BIT
      string: !binary |-
        eyJpZCI6OH0=
  recorded_at: Sat, 02 Jan 2027 10:00:00 GMT
recorded_with: VCR 6.2.0
