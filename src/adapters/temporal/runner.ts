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
import { configHashOf } from "../../kernel/settings/unit.ts"
import { dispatch } from "./dispatch.ts"
import type { JobRef, Shard } from "./protocol.ts"
import type { TemporalSettings } from "./sdk.ts"

/** Half of Temporal's limit on a workflow's pending activities. */
const MOST_SHARDS = 1000

export const shardsOf = (from: number, to: number): Array<Shard> => {
  const size = Math.ceil((to - from) / MOST_SHARDS)
  return Array.from({ length: size && Math.ceil((to - from) / size) }, (_, at) => ({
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

/** A Runner whose shards are Temporal activities. */
export const makeTemporalRunner = (
  settings: TemporalSettings,
  drop: AnswerDrop,
): Effect.Effect<Runner["Type"], never, FixtureStore | Vault | Masker> =>
  Effect.map(Effect.context<FixtureStore | Vault | Masker>(), (context) => ({
    replay: (job) =>
      Effect.gen(function* () {
        const { set, from, to = set.segments.length } = job
        const runId = yield* drop.open
        const shards = (yield* isDivisible(job)) ? shardsOf(from, to) : [{ from, to }]
        yield* Effect.log(`Handing ${plural(shards.length, "shard")} to the workers.`)
        const hashes: Array<string> = []
        for (const result of yield* dispatch(settings, { job: refOf(job, runId), shards, mayRetry: !isOrdered(job) })) {
          if ("obstacle" in result)
            return yield* Effect.fail<Errors.Unverifiable>(new Errors[result.obstacle._tag](result.obstacle))
          hashes.push(...result.hashes)
        }
        return Stream.mapEffect(segmentsOf(set, job), (segment) =>
          Effect.map(drop.get(runId, segment, hashes[segment.index - from]!), (answers) => ({ segment, answers })),
        )
      }).pipe(Stream.unwrapScoped, Stream.provideContext(context)),
  }))
