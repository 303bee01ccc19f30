# Finds a lab that can no longer be rebuilt, or that no longer does what was recorded, before anybody needs it.
name: lab check

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    container:
      # The locks name Debian 12's packages, and Docker's default profile forbids the sandbox's namespaces.
      image: node:20-bookworm
      options: --privileged
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: npm ci
      - run: npm run labs:setup
        # A pin that has rotted fails here too, and the next step says which.
        continue-on-error: true
      - name: Rebuild and self-replay every lab
        run: |
          failed=0
          for manifest in labs/*/lab.json; do
            node dist/bin/harness.js lab check "$(basename "$(dirname "$manifest")")" || failed=1
          done
          exit "$failed"
