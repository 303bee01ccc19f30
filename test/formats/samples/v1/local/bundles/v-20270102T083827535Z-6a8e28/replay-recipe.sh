#!/bin/sh
# Verifies again with the fixture set and the rules of verdict v-20270102T083827535Z-6a8e28.
# Run it in the workspace, with the candidate's sources at sha256:4dfd84c0840c9885bf55a274a94331483eb3198c8cb03b328fe246daa6327fa0.
# Arguments go to `harness verify`. HARNESS_BIN names an executable that is neither on PATH nor in the project.
set -eu

if [ -n "${HARNESS_BIN:-}" ]; then
  case $HARNESS_BIN in
    *.js | *.mjs) harness() { node "$HARNESS_BIN" "$@"; } ;;
    *) harness() { command "$HARNESS_BIN" "$@"; } ;;
  esac
elif ! command -v harness >/dev/null; then
  harness() { npm exec --offline --no --ignore-scripts -- harness "$@"; }
fi

if ! harness --version >/dev/null 2>&1; then
  echo "replay-recipe.sh: harness was not found. Install parity-harness in the project, or set HARNESS_BIN." >&2
  exit 3
fi

harness verify shop orders --fixtures fs-e7de099131b3 --rules 1 "$@"
