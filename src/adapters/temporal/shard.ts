import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { type Failure, InvalidInput } from "../../kernel/model/failure.ts"
import { isUnverifiable, type Unverifiable } from "../../kernel/model/unverifiable.ts"
import { HARNESS_VERSION } from "../../kernel/model/version.ts"
import { replay } from "../../kernel/replay/replay.ts"
import { targetsOf } from "../../kernel/replay/targets.ts"
import type { Services } from "../../kernel/services/all.ts"
import { FixtureStore } from "../../kernel/services/fixture-store.ts"
import { NormalizationLedger } from "../../kernel/services/normalization-ledger.ts"
import type { AnswerDrop, ReplayJob } from "../../kernel/services/runner.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { configHashOf, findUnit, type Unit } from "../../kernel/settings/unit.ts"
import { policyOf } from "../../kernel/stages/inputs.ts"
import type { JobRef, Shard, ShardResult } from "./protocol.ts"

const requireSame = (what: string, own: string, asked: string): Effect.Effect<void, InvalidInput> =>
  own === asked
    ? Effect.void
    : new InvalidInput({
        problem: `A worker refused the shard: it has another ${what} (${own}) than the verify (${asked}).`,
        next: "Run every worker from the same commit and release as the verify.",
      })

/** A worker that starts the candidate runs its own copy of the code. */
const requireSameCandidate = (unit: Unit, ref: JobRef): Effect.Effect<void, Failure, Workspace> =>
  Effect.gen(function* () {
    const { url, command } = unit.adapterSettings.candidate
    if (url === undefined || command !== undefined)
      yield* requireSame("candidate", yield* (yield* Workspace).candidateHash(unit), ref.candidateHash)
  })

/** The job that a reference names, provided that this worker would do exactly what the verify would. */
const jobOf = (ref: JobRef, shard: Shard): Effect.Effect<ReplayJob, Unverifiable | Failure, Services> =>
  Effect.gen(function* () {
    const workspace = yield* Workspace
    yield* requireSame("harness version", HARNESS_VERSION, ref.harnessVersion)
    const unit = yield* findUnit(workspace.settings, ref.adapter, ref.unit)
    yield* requireSame("configuration", configHashOf(unit), ref.configHash)
    const ruleSet = yield* (yield* NormalizationLedger).rules(ref.adapter, ref.ruleSetVersion)
    yield* requireSame("rule set", ruleSet.hash, ref.ruleSetHash)
    yield* requireSameCandidate(unit, ref)
    const set = yield* (yield* FixtureStore).find(ref.adapter, ref.unit, ref.fixtureSetId)
    yield* requireSame("fixture set", set.hash, ref.fixtureSetHash)
    return { unit, set, ruleSet, policy: policyOf(unit), candidateHash: ref.candidateHash, sides: ref.sides, ...shard }
  })

/** Replays one shard and leaves its answers in the drop. It judges nothing. */
export const replayShard = (
  drop: AnswerDrop,
  ref: JobRef,
  shard: Shard,
): Effect.Effect<ShardResult, Failure, Services> =>
  Effect.suspend(() => {
    const result = { from: shard.from, hashes: [] as Array<string>, lab: {} }
    return Effect.gen(function* () {
      const job = yield* jobOf(ref, shard)
      yield* Effect.log(`Replaying batches ${shard.from + 1} to ${shard.to} of ${ref.adapter}/${ref.unit}.`)
      const targets = yield* targetsOf(job.unit)
      result.lab = targets.manifests
      yield* Stream.runForEach(replay(job, targets), (replayed) =>
        Effect.map(drop.put(ref.runId, replayed), (hash) => result.hashes.push(hash)),
      )
      // A deployment may have replaced the code in the meantime.
      yield* requireSameCandidate(job.unit, ref)
      return result
    }).pipe(
      Effect.scoped,
      Effect.catchIf(isUnverifiable, ({ _tag, detail, remedy }) =>
        Effect.succeed({ ...result, obstacle: { _tag, detail, remedy } }),
      ),
    )
  })
