import * as Effect from "effect/Effect"
import { isDurationName } from "../compare/names.ts"
import { hidesValues } from "../judge/propose.ts"
import type { Failure } from "../model/failure.ts"
import type { NoisyField } from "../model/findings.ts"
import { isSameTarget, type RuleSet, type RuleSpec, withDrafts } from "../model/rule.ts"
import type { Unverifiable } from "../model/unverifiable.ts"
import { hasReset } from "../replay/driver.ts"
import type { Targets } from "../replay/targets.ts"
import { isPartial, partial } from "../rules/compiled.ts"
import type { Services } from "../services/all.ts"
import { NormalizationLedger } from "../services/normalization-ledger.ts"
import type { Unit } from "../settings/unit.ts"
import { isDecimal } from "../value/decimal.ts"
import { quotedIds } from "./learn-quoted.ts"
import { type SelfChecked, selfReplay } from "./selfcheck.ts"

/** One rule can uncover more noise: an id that is carried lets later requests succeed, and those have their own. */
const MOST_ROUNDS = 6

export interface Learned {
  /** Each field with a proposal, as it was first seen. */
  readonly noise: ReadonlyArray<NoisyField & { readonly proposal: RuleSpec }>
  /** What still disagrees under the proposals. No rule should hide it. */
  readonly remaining: ReadonlyArray<NoisyField>
}

const sourceOf = ({ match }: RuleSpec): string => match!.replace("(?<noise>", "(?:")

const eitherPattern = (earlier: RuleSpec, spec: RuleSpec): RuleSpec => {
  if (sourceOf(earlier).includes(sourceOf(spec))) return earlier
  // The first alternative that matches wins, and the newer one was learned from what the other missed.
  const either = `${sourceOf(spec)}|${sourceOf(earlier)}`
  return { ...spec, match: isPartial(earlier.match!) || isPartial(spec.match!) ? partial(either) : either }
}

/** A rule that would supersede another has to cover what that one did. */
const widened = (earlier: RuleSpec | undefined, spec: RuleSpec): RuleSpec => {
  if (earlier === undefined) return spec
  if (spec.kind === "pattern") return eitherPattern(earlier, spec)
  if (spec.kind === "tolerance") return Number(earlier.within) > Number(spec.within) ? earlier : spec
  return spec.kind === "timestamp" ? spec : earlier
}

/** A value that differs from the recording in the same way twice has changed. That is not noise. */
const isSteady = (field: NoisyField, again: ReadonlyArray<NoisyField>): boolean =>
  again.some(
    (other) => other.field === field.field && other.route === field.route && other.valuesHash === field.valuesHash,
  )

/** Where writes pile up from pass to pass, a number that moves is a stock or a balance. */
const isAmount = ({ field, example }: NoisyField): boolean =>
  !field.startsWith("response.headers.") &&
  isDecimal(example.legacy?.replaceAll('"', "") ?? "") &&
  !isDurationName(field.replace(/(?:\[[\d*]+\]|\.#text)+$/, ""))

/** A rule for `line[*].at` covers an XML `line` that stands once. If it does not, the next round shows that. */
const isCovered = ({ field, route }: NoisyField, others: ReadonlyArray<NoisyField>): boolean =>
  others.some(
    (other) =>
      other.proposal !== undefined &&
      other.route === route &&
      other.field.length > field.length &&
      other.field.replaceAll("[*]", "") === field.replaceAll("[*]", ""),
  )

/** What has been learned, with the field's proposal in it. The same list if that adds nothing. */
const covering = (noise: Learned["noise"], field: NoisyField, inForce: RuleSet): Learned["noise"] => {
  const spec = field.proposal
  if (spec === undefined) return noise
  const known = noise.find(({ proposal }) => isSameTarget(proposal, spec))
  const earlier = known?.proposal ?? inForce.rules.find((rule) => isSameTarget(rule, spec))
  const proposal = widened(earlier, spec)
  if (proposal === earlier || (known !== undefined && spec.kind === "timestamp")) return noise
  return [...noise.filter((each) => each !== known), { ...(known ?? field), proposal }]
}

/** How much is left that no rule could cover. A request that now succeeds may well show new noise. */
const weightOf = (fields: ReadonlyArray<NoisyField>): number =>
  fields.reduce(
    (sum, { fixtures, proposal }) => sum + (proposal === undefined || hidesValues(proposal) ? fixtures : 0),
    0,
  )

type Learning<A> = Effect.Effect<A, Unverifiable | Failure, Services>

/** Tries proposals against legacy, in memory, until no more of them help. It adds nothing to the normalization ledger. */
export const learnNoise = (unit: Unit, first: SelfChecked, targets: Targets): Learning<Learned> =>
  Effect.gen(function* () {
    const inForce = yield* (yield* NormalizationLedger).rules(unit.adapter)
    const keepsWrites = first.set.writes > 0 && !hasReset(yield* targets.get("legacy"))
    const rulesWith = (learned: Learned["noise"]): RuleSet =>
      withDrafts(
        inForce,
        learned.map(({ proposal }) => proposal),
      )
    const pass = (learned: Learned["noise"]): Learning<ReadonlyArray<NoisyField>> =>
      Effect.map(selfReplay(unit, first.set, rulesWith(learned), targets), ({ findings }) => findings.selfCheck.noise)
    let noise: Learned["noise"] = []
    let remaining = first.findings.selfCheck.noise
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const again = remaining.some(({ proposal }) => hidesValues(proposal)) ? yield* pass(noise) : []
      const isNoise = (field: NoisyField): boolean =>
        !(round === 0 && isCovered(field, remaining)) &&
        !(hidesValues(field.proposal) && (isSteady(field, again) || (keepsWrites && isAmount(field))))
      let wider = remaining.filter(isNoise).reduce((all, field) => covering(all, field, inForce), noise)
      const isStuck = wider === noise && remaining.length > 0
      for (const quoted of isStuck ? yield* quotedIds(unit, first.set, rulesWith(noise)) : []) {
        if (weightOf(yield* pass([...noise, quoted])) < weightOf(remaining)) wider = [...wider, quoted]
      }
      if (wider === noise) break
      remaining = yield* pass((noise = wider))
    }
    return { noise, remaining }
  }).pipe(Effect.withSpan("learn"))
