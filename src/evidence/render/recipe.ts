import { visible } from "../../kernel/model/text.ts"
import type { Verdict } from "../../kernel/model/verdict.ts"

/** replay-recipe.sh. It exits as `verify` does, so a missing harness has to be 3, never a shell's own code. */
export const replayRecipe = ({ verdictId, candidateHash, replayRecipe: command }: Verdict): string => `#!/bin/sh
# Verifies again with the fixture set and the rules of verdict ${visible(verdictId)}.
# Run it in the workspace, with the candidate's sources at ${visible(candidateHash)}.
# Arguments go to \`harness verify\`. HARNESS_BIN names an executable that is neither on PATH nor in the project.
set -eu

if [ -n "\${HARNESS_BIN:-}" ]; then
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

${command} "$@"
`
