import * as Effect from "effect/Effect"
import type { Failure } from "../model/failure.ts"
import type { FixtureSet } from "../model/fixture-set.ts"
import { isTombstone } from "../model/fixture.ts"
import type { Inputs, LocalRefusal, Promotion, Refusal, RefusalReason } from "../model/promotion.ts"
import { FixtureStore } from "../services/fixture-store.ts"
import { Lab } from "../services/lab.ts"
import { NormalizationLedger } from "../services/normalization-ledger.ts"
import { WorkLedger } from "../services/work-ledger.ts"
import { Workspace } from "../services/workspace.ts"
import { configHashOf, type Unit } from "../settings/unit.ts"

export type PromoteOutcome = Promotion | (Refusal & { readonly problem: string; readonly next: string })

interface CurrentSet {
  readonly fixtureSetHash: string | null
  readonly obstacle?: LocalRefusal
}

/** A set keeps its hash when it is erased or damaged, so only reading it tells. */
const obstacleIn = (
  unit: Unit,
  set: FixtureSet,
): Effect.Effect<LocalRefusal | undefined, Failure, FixtureStore | Lab> =>
  Effect.gen(function* () {
    const store = yield* FixtureStore
    if (!unit.adapterSettings.retired && (yield* (yield* Lab).version(unit)) !== set.labVersion) return "LAB_CHANGED"
    for (const index of set.segments.keys()) {
      if ((yield* store.read(set, index)).entries.some(isTombstone)) return "FIXTURE_ERASED"
    }
    return undefined
  }).pipe(
    Effect.catchTags({
      LabBootFailed: () => Effect.succeed("LAB_CHANGED" as const),
      FixtureCorrupt: () => Effect.succeed("FIXTURE_CORRUPT" as const),
      FixtureErased: () => Effect.succeed("FIXTURE_ERASED" as const),
    }),
  )

const noSet = (obstacle: LocalRefusal) => (): Effect.Effect<CurrentSet> =>
  Effect.succeed({ fixtureSetHash: null, obstacle })

const currentSet = (unit: Unit): Effect.Effect<CurrentSet, Failure, FixtureStore | Lab> =>
  Effect.gen(function* () {
    const set = yield* (yield* FixtureStore).find(unit.adapter, unit.name)
    const obstacle = yield* obstacleIn(unit, set)
    return { fixtureSetHash: set.hash, ...(obstacle && { obstacle }) }
  }).pipe(
    Effect.catchTags({
      NoFixtures: noSet("NO_FIXTURES"),
      FixtureCorrupt: noSet("FIXTURE_CORRUPT"),
      FixtureErased: noSet("FIXTURE_ERASED"),
    }),
  )

const INPUT_NAMES: Readonly<Record<keyof Inputs, string>> = {
  candidateHash: "candidate code",
  fixtureSetHash: "fixture set",
  ruleSetHash: "rule set",
  configHash: "configuration",
}

const whyUnverified = (refusal: Refusal): Effect.Effect<string, Failure, WorkLedger> =>
  Effect.gen(function* () {
    const { adapter, unit } = refusal
    const [newest] = (yield* (yield* WorkLedger).verdicts({ adapter, unit, limit: 1 })).items
    if (newest === undefined) return "It has never been verified."
    if (newest.candidateChanged) return `The code changed during its newest run, ${newest.verdictId}.`
    const changed = (Object.keys(INPUT_NAMES) as Array<keyof Inputs>).filter((key) => newest[key] !== refusal[key])
    const names = changed.map((key) => INPUT_NAMES[key]).join(", ")
    return `Its newest verdict, ${newest.verdictId}, is not for the current ${names || "inputs"}.`
  })

const explain = ({ adapter, unit, reason, verdictId }: Refusal): readonly [problem: string, next: string] => {
  const verify = `\`harness verify ${adapter} ${unit}\``
  const record = `Record it with \`harness record ${adapter} ${unit}\`, then run ${verify}.`
  const mend = `See \`harness explain ${verdictId}\`, mend the cause, then run ${verify}.`
  const words: Record<RefusalReason, readonly [string, string]> = {
    NO_FIXTURES: ["It has no fixture set.", record],
    FIXTURE_CORRUPT: ["Its fixture set does not match its hash.", `Restore the set, then run ${verify}.`],
    FIXTURE_ERASED: ["Its fixture set was erased or quarantined, in whole or in part.", record],
    LAB_CHANGED: ["Its lab is no longer the version that the fixture set was recorded from.", record],
    FIXTURE_STALE: ["Its fixture set is older than the adapter's window.", record],
    BUNDLE_ERASED: [`The evidence bundle of ${verdictId} was erased or quarantined.`, `Run ${verify}.`],
    NOT_VERIFIED: ["It has no verdict on its current inputs.", `Run ${verify}.`],
    DIVERGED: [
      `${verdictId} diverged on the current code, fixture set, rules and configuration. No later run undoes that.`,
      mend,
    ],
    SELF_CHECK_FAILED: [
      `Legacy failed its self-check in ${verdictId}.`,
      `Run \`harness selfcheck ${adapter} ${unit}\`, then ${verify}.`,
    ],
    UNVERIFIABLE: [`Its newest verdict, ${verdictId}, is UNVERIFIABLE.`, mend],
    THRESHOLD_LOWERED: [`${verdictId} ran below the declared threshold.`, `Run ${verify} without --threshold.`],
  }
  return words[reason]
}

/** Puts the unit's current inputs to the work-ledger's gate. */
export const promote = (
  unit: Unit,
): Effect.Effect<PromoteOutcome, Failure, Workspace | FixtureStore | Lab | NormalizationLedger | WorkLedger> =>
  Effect.gen(function* () {
    const workspace = yield* Workspace
    const outcome = yield* (yield* WorkLedger).promote({
      adapter: unit.adapter,
      unit: unit.name,
      author: yield* workspace.author,
      ...(yield* currentSet(unit)),
      ruleSetHash: (yield* (yield* NormalizationLedger).rules(unit.adapter)).hash,
      configHash: configHashOf(unit),
      candidateHash: yield* workspace.candidateHash(unit),
    })
    if (outcome.type === "promotion") return outcome
    const [problem, next] = explain(outcome)
    return { ...outcome, problem: outcome.reason === "NOT_VERIFIED" ? yield* whyUnverified(outcome) : problem, next }
  }).pipe(Effect.withSpan("promote"))
