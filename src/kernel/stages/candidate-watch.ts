import * as Effect from "effect/Effect"
import type { Failure } from "../model/failure.ts"
import { visible } from "../model/text.ts"
import type { Verdict } from "../model/verdict.ts"
import { Workspace } from "../services/workspace.ts"
import type { Unit } from "../settings/unit.ts"

const NAMED = 3

const warning = (written: ReadonlyArray<string>): string => {
  const names = [...written.slice(0, NAMED).map(visible), ...(written.length > NAMED ? ["and more"] : [])]
  return [
    `The candidate's sources changed during the run${names.length > 0 ? ` (${names.join(", ")})` : ""}, so this verdict cannot promote them.`,
    'Verify again. If the candidate writes such a file itself, exclude it with a "!pattern" in `candidate.sources`.',
  ].join("\n")
}

/** Call it before a run. What it gives tells, after the run, whether the verdict may be of other code than its hash. */
export const watchCandidate = (
  unit: Unit,
): Effect.Effect<(verdict: Pick<Verdict, "verdict" | "candidateHash">) => Effect.Effect<boolean>, Failure, Workspace> =>
  Effect.gen(function* () {
    const workspace = yield* Workspace
    const before = yield* workspace.candidateStamps(unit)
    const { command, lab } = unit.adapterSettings.candidate
    return ({ verdict, candidateHash }) =>
      Effect.gen(function* () {
        const hash = yield* Effect.orElseSucceed(workspace.candidateHash(unit), () => "unreadable")
        const after = yield* Effect.orElseSucceed(workspace.candidateStamps(unit), () => before)
        const written = [...new Set([...before.keys(), ...after.keys()])].filter(
          (file) => before.get(file) !== after.get(file),
        )
        // A running service may have reloaded an edit that was then undone. That doubt never excuses a divergence, and
        // a candidate that is started for the run may rebuild the same bytes.
        const isInDoubt = written.length > 0 && verdict !== "DIVERGED" && command === undefined && lab === undefined
        if (hash === candidateHash && !isInDoubt) return false
        return yield* Effect.as(Effect.log(warning(written)), true)
      })
  })
