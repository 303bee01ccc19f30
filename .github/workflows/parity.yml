# Copy this into the rewrite's repository. It verifies each unit whose sources a pull request changes.
name: parity

on:
  pull_request:
    # Every `candidate.sources` of harness.config.ts, written from the repository's root.
    paths:
      - "src/**"

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          # --changed needs the merge base.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      # Start here any target that harness.config.ts names by `url` alone.
      - name: Verify the changed units
        timeout-minutes: 15
        env:
          HARNESS_MASK_KEY: ${{ secrets.HARNESS_MASK_KEY }}
          HARNESS_SIGNING_KEY: ${{ secrets.HARNESS_SIGNING_KEY }}
        run: >-
          npx --no harness verify --changed "origin/$GITHUB_BASE_REF"
          --out "$RUNNER_TEMP/parity" --junit "$RUNNER_TEMP/parity/junit.xml"
      - name: Keep the evidence bundles
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: parity
          path: ${{ runner.temp }}/parity
          # An erasure does not reach this copy.
          retention-days: 7
