import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import type { CitedSelfCheck } from "../../kernel/model/basis.ts"
import type { Failure } from "../../kernel/model/failure.ts"
import { hashOfJson } from "../../kernel/model/hash.ts"
import type { Report } from "../../kernel/model/report.ts"
import { Evidence } from "../../kernel/services/evidence.ts"
import { generateSigningKey } from "../signing/key.ts"
import { isReached } from "./answers.ts"
import { makePages } from "./pages.ts"
import type { StoredSegment } from "./reader.ts"
import { signSelfCheck } from "./self-checks.ts"

export interface MemoryBundle {
  readonly report: Report
  readonly segments: ReadonlyArray<StoredSegment>
  /** The text files, by name. */
  readonly files: ReadonlyMap<string, string>
}

export interface MemoryEvidence {
  readonly layer: Layer.Layer<Evidence>
  /** The finished bundles, oldest first. */
  readonly bundles: ReadonlyArray<MemoryBundle>
  /** Makes every write fail with `error`, until it is called with none. */
  readonly failWith: (error: Failure | undefined) => void
}

export const memoryEvidence = (): MemoryEvidence => {
  const key = generateSigningKey()
  const bundles: Array<MemoryBundle> = []
  const leftovers = new Map<string | undefined, ReadonlyArray<StoredSegment>>()
  const selfChecks = new Map<string, CitedSelfCheck>()
  let failure: Failure | undefined
  const writing = (write: () => unknown): Effect.Effect<void, Failure> =>
    Effect.suspend(() => (failure === undefined ? Effect.asVoid(Effect.sync(write)) : Effect.fail(failure)))

  const service: Evidence["Type"] = {
    begin: ({ verdictId, resumeKey }) =>
      Effect.gen(function* () {
        const left = leftovers.get(resumeKey) ?? []
        leftovers.delete(resumeKey)
        const firstUnreached = left.findIndex(({ answers }) => !isReached(answers))
        const recalled = firstUnreached < 0 ? left : left.slice(0, firstUnreached)
        const segments: Array<StoredSegment> = []
        const pages = makePages()
        const files: Array<[string, string]> = []
        let isFinished = false
        yield* Effect.addFinalizer(() =>
          Effect.sync(() => {
            if (resumeKey === undefined || isFinished) return
            leftovers.set(resumeKey, [...segments, ...recalled.slice(segments.length)])
          }),
        )
        return {
          location: `memory:${verdictId}`,
          committed: recalled.length,
          recall: ({ index }) => Effect.sync(() => recalled[index]!.answers),
          add: (segment, answers, diffs) =>
            writing(() => {
              segments.push({ segment, answers })
              files.push(...pages.ofSegment(segment, diffs))
            }),
          finish: (report) =>
            writing(() => {
              isFinished = true
              bundles.push({ report, segments, files: new Map([...files, ...pages.ofReport(report)]) })
            }),
        }
      }),
    runs: (adapter) =>
      Stream.suspend(() => Stream.fromIterable(bundles.toReversed())).pipe(
        Stream.filter(({ report }) => report.verdict.adapter === adapter),
        Stream.map(({ report: { verdict, basis }, segments }) => ({
          verdictId: verdict.verdictId,
          basis,
          segments: Stream.fromIterable(segments),
        })),
      ),
    attestSelfCheck: (claim) =>
      Effect.flatMap(Clock.currentTimeMillis, (now) =>
        writing(() => {
          if (selfChecks.has(hashOfJson(claim))) return
          const checkedAt = new Date(now).toISOString()
          selfChecks.set(hashOfJson(claim), { checkedAt, envelope: signSelfCheck(claim, checkedAt, key) })
        }),
      ),
    findSelfCheck: (claim) => Effect.sync(() => selfChecks.get(hashOfJson(claim))),
  }
  return { layer: Layer.succeed(Evidence, service), bundles, failWith: (error) => void (failure = error) }
}

/** A fresh, empty one for each build. */
export const EvidenceMemory: Layer.Layer<Evidence> = Layer.suspend(() => memoryEvidence().layer)
