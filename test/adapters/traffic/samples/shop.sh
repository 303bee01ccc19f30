#!/bin/sh
BASE=https://shop.example/api
curl -sS "$BASE/items?kind=mug&q=café" -H 'Accept: application/json' | jq .
curl $BASE/orders \
  -H 'Content-Type: application/json' \
  --data-raw '{"note":"café","cents":1.50}'
