# Replays a million events into PostgreSQL. It fails on a mismatch, or on a write P95 past 120 ms.
name: work-ledger nightly

on:
  schedule:
    - cron: "23 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: work-ledger-nightly
  cancel-in-progress: true

jobs:
  replay:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: sudo apt-get update && sudo apt-get install --yes postgresql
      - run: npm ci
      - run: npx tsx bench/work-ledger.ts 1000000 out/work-ledger
        env:
          HARNESS_SIGNING_KEY: ${{ secrets.HARNESS_SIGNING_KEY }}
      - if: always()
        run: cp .harness/keys/signing.pub out/work-ledger/
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: work-ledger-nightly
          path: out/work-ledger
