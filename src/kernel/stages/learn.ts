import * as Effect from "effect/Effect"
import type { Failure } from "../model/failure.ts"
import type { NoisyField } from "../model/findings.ts"
import { isSameTarget, type RuleSpec, withDrafts } from "../model/rule.ts"
import type { Unverifiable } from "../model/unverifiable.ts"
import type { Targets } from "../replay/targets.ts"
import type { Services } from "../services/all.ts"
import { NormalizationLedger } from "../services/normalization-ledger.ts"
import type { Unit } from "../settings/unit.ts"
import { type SelfChecked, selfReplay } from "./selfcheck.ts"

/** One rule can uncover more noise: an id that is carried lets later requests succeed, and those have their own. */
const MOST_ROUNDS = 6

export interface Learned {
  /** Each field with a proposal, as it was first seen. */
  readonly noise: ReadonlyArray<NoisyField & { readonly proposal: RuleSpec }>
  /** What still disagrees under the proposals. No rule should hide it. */
  readonly remaining: ReadonlyArray<NoisyField>
}

/** A rule that would supersede another has to cover what that one did. */
const widened = (earlier: RuleSpec | undefined, spec: RuleSpec): RuleSpec => {
  if (earlier === undefined) return spec
  if (spec.kind === "pattern") return { ...spec, match: `${earlier.match}|${spec.match}` }
  if (spec.kind === "tolerance") return Number(earlier.within) > Number(spec.within) ? earlier : spec
  return spec.kind === "timestamp" ? spec : earlier
}

/** A value that differs from the recording in the same way twice has changed. That is not noise. */
const isSteady = (field: NoisyField, again: ReadonlyArray<NoisyField>): boolean =>
  again.some(
    (other) => other.field === field.field && other.route === field.route && other.valuesHash === field.valuesHash,
  )

const hidesValues = ({ proposal }: NoisyField): boolean =>
  ["tolerance", "pattern", "ignore"].includes(proposal?.kind ?? "")

/** Tries proposals against legacy, in memory, until no more of them help. It adds nothing to the normalization ledger. */
export const learnNoise = (
  unit: Unit,
  first: SelfChecked,
  targets: Targets,
): Effect.Effect<Learned, Unverifiable | Failure, Services> =>
  Effect.gen(function* () {
    const inForce = yield* (yield* NormalizationLedger).rules(unit.adapter)
    let noise: Learned["noise"] = []
    const pass = Effect.suspend(() =>
      selfReplay(
        unit,
        first.set,
        withDrafts(
          inForce,
          noise.map(({ proposal }) => proposal),
        ),
        targets,
      ),
    ).pipe(Effect.map(({ findings }) => findings.selfCheck.noise))
    let remaining = first.findings.selfCheck.noise
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const again = remaining.some(hidesValues) ? yield* pass : []
      let isWider = false
      for (const field of remaining) {
        if (field.proposal === undefined || (hidesValues(field) && isSteady(field, again))) continue
        const spec = field.proposal
        const known = noise.find(({ proposal }) => isSameTarget(proposal, spec))
        const earlier = known?.proposal ?? inForce.rules.find((rule) => isSameTarget(rule, spec))
        const proposal = widened(earlier, spec)
        if (proposal === earlier || (known !== undefined && spec.kind === "timestamp")) continue
        noise = [...noise.filter((each) => each !== known), { ...(known ?? field), proposal }]
        isWider = true
      }
      if (!isWider) break
      remaining = yield* pass
    }
    return { noise, remaining }
  }).pipe(Effect.withSpan("learn"))
