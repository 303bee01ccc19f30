import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import type { Judge, Prepared } from "../judge/judge.ts"
import type { Failure } from "../model/failure.ts"
import type { Unverifiable } from "../model/unverifiable.ts"
import { isDivisible, replay, type ReplayServices } from "../replay/replay.ts"
import { segmentsOf } from "../replay/segments.ts"
import type { Targets } from "../replay/targets.ts"
import type { BundleWriter } from "../services/evidence.ts"
import { type Replayed, type ReplayJob, Runner } from "../services/runner.ts"

export type OnProgress = (done: number, total: number) => void

/** Gets every segment's answers, from a killed run, the runner or this process, and judges and stores each as it comes. */
export const collect = (
  job: ReplayJob,
  targets: Targets,
  judge: Judge,
  bundle: BundleWriter,
  onProgress?: OnProgress,
): Effect.Effect<void, Unverifiable | Failure, ReplayServices> =>
  Effect.gen(function* () {
    const { set } = job
    const from = bundle.committed > 0 && (yield* isDivisible(job)) ? bundle.committed : 0
    if (from > 0) yield* Effect.log(`Continuing a stopped run after ${from} of its ${set.segments.length} batches.`)
    const recalled = Stream.mapEffect(segmentsOf(set, { to: from }), (segment) =>
      Effect.map(bundle.recall(segment), (answers) => ({ segment, answers })),
    )
    const runner = yield* Effect.serviceOption(Runner)
    // Oracles read what the replay left in the targets, so their units stay with the targets of this process.
    const fresh =
      Option.isSome(runner) && !job.unit.settings.oracles?.length
        ? runner.value.replay({ ...job, from })
        : replay({ ...job, from }, targets)
    let done = 0
    yield* Stream.concat(recalled, fresh).pipe(
      Stream.map(({ segment, answers, lab, prepared }: Replayed & { readonly prepared?: Prepared }) => {
        Object.assign(targets.manifests, lab)
        onProgress?.((done += segment.entries.length), set.count)
        return { segment, answers, diffs: judge.add(segment, answers, prepared) }
      }),
      // The next segment is replayed while this one is being written.
      Stream.buffer({ capacity: 1 }),
      Stream.runForEach(({ segment, answers, diffs }) => bundle.add(segment, answers, diffs)),
    )
  }).pipe(Effect.withSpan("replay"))
