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
import { configHashOf, findUnit } from "../../kernel/settings/unit.ts"
import { policyOf } from "../../kernel/stages/inputs.ts"
import type { JobRef, Shard, ShardResult } from "./protocol.ts"

const requireSame = (what: string, own: string, asked: string): Effect.Effect<void, InvalidInput> =>
  own === asked
    ? Effect.void
    : new InvalidInput({
        problem: `A worker refused the shard: it has another ${what} (${own}) than the verify (${asked}).`,
        next: "Run every worker from the same commit and release as the verify.",
      })

/** The job that a reference names, provided that this worker would do exactly what the verify would. */
export const jobOf = (ref: JobRef, shard: Shard): Effect.Effect<ReplayJob, Unverifiable | Failure, Services> =>
  Effect.gen(function* () {
    const workspace = yield* Workspace
    yield* requireSame("harness version", HARNESS_VERSION, ref.harnessVersion)
    const unit = yield* findUnit(workspace.settings, ref.adapter, ref.unit)
    yield* requireSame("configuration", configHashOf(unit), ref.configHash)
    const ruleSet = yield* (yield* NormalizationLedger).rules(ref.adapter, ref.ruleSetVersion)
    yield* requireSame("rule set", ruleSet.hash, ref.ruleSetHash)
    const { url, command } = unit.adapterSettings.candidate
    // A worker that starts the candidate runs its own copy of the code.
    if (url === undefined || command !== undefined)
      yield* requireSame("candidate", yield* workspace.candidateHash(unit), ref.candidateHash)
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
    const result = { from: shard.from, hashes: [] as Array<string> }
    return Effect.gen(function* () {
      const job = yield* jobOf(ref, shard)
      yield* Effect.log(`Replaying batches ${shard.from + 1} to ${shard.to} of ${ref.adapter}/${ref.unit}.`)
      yield* Stream.runForEach(replay(job, yield* targetsOf(job.unit)), (replayed) =>
        Effect.map(drop.put(ref.runId, replayed), (hash) => result.hashes.push(hash)),
      )
      return result
    }).pipe(
      Effect.scoped,
      Effect.catchIf(isUnverifiable, ({ _tag, detail, remedy }) =>
        Effect.succeed({ ...result, obstacle: { _tag, detail, remedy } }),
      ),
    )
  })
