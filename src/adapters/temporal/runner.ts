import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { plural } from "../../kernel/model/text.ts"
import * as Errors from "../../kernel/model/unverifiable.ts"
import { HARNESS_VERSION } from "../../kernel/model/version.ts"
import { isDivisible, isOrdered } from "../../kernel/replay/replay.ts"
import { segmentsOf } from "../../kernel/replay/segments.ts"
import type { FixtureStore } from "../../kernel/services/fixture-store.ts"
import type { Masker } from "../../kernel/services/masker.ts"
import type { AnswerDrop, ReplayJob, Runner } from "../../kernel/services/runner.ts"
import type { Vault } from "../../kernel/services/vault.ts"
import type { Workspace } from "../../kernel/services/workspace.ts"
import { configHashOf } from "../../kernel/settings/unit.ts"
import { dispatch } from "./dispatch.ts"
import type { JobRef, Shard, ShardResult } from "./protocol.ts"
import type { TemporalSettings } from "./sdk.ts"

/** Half of Temporal's limit on a workflow's pending activities. */
const MOST_SHARDS = 1000

/** At three signals in each, a day's run stays within Temporal's limits on signals and on history. */
const PATIENCE_MS = 60_000

export const shardsOf = (from: number, to: number): Array<Shard> => {
  const size = Math.ceil((to - from) / MOST_SHARDS)
  return Array.from({ length: Math.ceil((to - from) / size) }, (_, at) => ({
    from: from + at * size,
    to: Math.min(to, from + (at + 1) * size),
  }))
}

const refOf = ({ unit, set, ruleSet, candidateHash, sides }: ReplayJob, runId: string): JobRef => ({
  runId,
  harnessVersion: HARNESS_VERSION,
  adapter: unit.adapter,
  unit: unit.name,
  configHash: configHashOf(unit),
  candidateHash,
  fixtureSetId: set.id,
  fixtureSetHash: set.hash,
  ruleSetVersion: ruleSet.version,
  ruleSetHash: ruleSet.hash,
  sides,
})

const revived = (obstacle: NonNullable<ShardResult["obstacle"]>): Errors.Unverifiable =>
  // oxlint-disable-next-line import/namespace -- each error's class is named as its tag, which the compiler checks
  new Errors[obstacle._tag](obstacle)

type Needs = FixtureStore | Vault | Masker | Workspace

/** A Runner whose shards are Temporal activities. */
export const makeTemporalRunner = (
  settings: TemporalSettings,
  drop: AnswerDrop,
): Effect.Effect<Runner["Type"], never, Needs> =>
  Effect.map(Effect.context<Needs>(), (context) => ({
    replay: (job) =>
      Effect.gen(function* () {
        const { set, from, to = set.segments.length } = job
        if (from === to) return Stream.empty
        const runId = yield* drop.open
        // Replayed whole, a damaged set is judged up to the damage, as it is without workers.
        const isSplit = yield* Effect.catchIf(isDivisible(job), Errors.isUnverifiable, () => Effect.succeed(false))
        const shards = isSplit ? shardsOf(from, to) : [{ from, to }]
        yield* Effect.log(`Handing ${plural(shards.length, "shard")} to the workers.`)
        const plan = { job: refOf(job, runId), shards, mayRetry: !isOrdered(job), patienceMs: PATIENCE_MS }
        return Stream.flatMap(dispatch(settings, plan), ({ from, hashes, lab, obstacle }) =>
          segmentsOf(set, { from, to: from + hashes.length }).pipe(
            Stream.mapEffect((segment) =>
              Effect.map(drop.get(runId, segment, hashes[segment.index - from]!), (answers) => ({
                segment,
                answers,
                lab,
              })),
            ),
            Stream.concat(obstacle === undefined ? Stream.empty : Stream.fail(revived(obstacle))),
          ),
        )
      }).pipe(Stream.unwrapScoped, Stream.provideContext(context)),
  }))
