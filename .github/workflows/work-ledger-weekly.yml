# Replays five million events into PostgreSQL. It fails on a mismatch, or on a write P95 past 120 ms.
name: work-ledger weekly

on:
  schedule:
    - cron: "41 3 * * 0"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: work-ledger-weekly
  cancel-in-progress: true

jobs:
  replay:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: sudo apt-get update && sudo apt-get install --yes postgresql
      - name: Make room for the export and the database
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - run: npm ci
      - run: npx tsx bench/work-ledger.ts 5000000 out/work-ledger
        env:
          HARNESS_SIGNING_KEY: ${{ secrets.HARNESS_SIGNING_KEY }}
      - if: always()
        run: cp .harness/keys/signing.pub out/work-ledger/
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: work-ledger-weekly
          path: out/work-ledger
