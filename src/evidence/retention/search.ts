import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { isAnswered } from "../../kernel/model/answer.ts"
import type { Failure } from "../../kernel/model/failure.ts"
import { isTombstone } from "../../kernel/model/fixture.ts"
import { holdsToken } from "../../kernel/model/token.ts"
import type { WorkLedger } from "../../kernel/services/work-ledger.ts"
import type { Workspace } from "../../kernel/services/workspace.ts"
import { bundleContents } from "../bundle/contents.ts"
import type { BundleRef } from "../bundle/shelf.ts"
import { inspectSegments } from "./contents.ts"
import { type Holding, labelOf } from "./inventory.ts"
import { type Omission, unlessKeyIsHere, unreadable } from "./omission.ts"
import { type Holds, inFixture, inObservation } from "./subject.ts"

export interface Query {
  readonly holds: Holds
  readonly pageHolds: Holds
  /** The key that its tokens were made with, if there is one here. */
  readonly keyId: string | undefined
  /** Fixtures that are known to be the subject's, whatever their text shows. */
  readonly known: ReadonlySet<string>
}

export interface HoldingHits {
  readonly holding: Holding
  readonly ids: ReadonlySet<string>
  /** How many fixtures those are: equal ones share an id. */
  readonly count: number
  /** The segments that hold any of them, or a torn batch that cannot be read. */
  readonly rewrite: ReadonlyArray<number>
  readonly tombstones: ReadonlySet<string>
  readonly omissions: ReadonlyArray<Omission>
}

export const searchHolding = (
  holding: Holding,
  { holds, known, keyId }: Query,
): Effect.Effect<HoldingHits, Failure, Workspace | WorkLedger> =>
  Effect.suspend(() => {
    const [ids, tombstones] = [new Set<string>(), new Set<string>()]
    const rewrite: Array<number> = []
    const omissions: Array<Omission> = []
    let count = 0
    let masked = false
    return inspectSegments(holding, ({ index, entries, torn }) =>
      Effect.sync(() => {
        if (entries === undefined) return void omissions.push(unreadable(holding, index))
        const before = count
        for (const entry of entries) {
          if (isTombstone(entry)) {
            tombstones.add(entry.id)
          } else if (known.has(entry.id) || inFixture(holds, entry)) {
            ids.add(entry.id)
            count++
          } else {
            masked ||= entry.masks.length > 0
          }
        }
        if (torn || count > before) rewrite.push(index)
      }),
    ).pipe(
      Effect.map(() => {
        if (masked) omissions.push(...unlessKeyIsHere(labelOf(holding), holding.about.maskKeyId, keyId))
        return { holding, ids, count, rewrite, tombstones, omissions }
      }),
    )
  })

export interface BundleHits {
  readonly ids: ReadonlySet<string>
  /** The rendered files that show the subject. */
  readonly files: ReadonlyArray<string>
  /** Something else in it is a token, which only its own key can match. */
  readonly masked: boolean
}

/** A candidate's answer may name the subject where the recording does not. */
export const searchBundle = (
  ref: BundleRef,
  { holds, pageHolds, known }: Query,
): Effect.Effect<BundleHits, Failure, Workspace> =>
  Effect.suspend(() => {
    const ids = new Set<string>()
    const files: Array<string> = []
    let masked = false
    return Stream.runForEach(bundleContents(ref), (content) =>
      Effect.sync(() => {
        if ("text" in content) {
          if ((content.file.endsWith(".gz") ? holds : pageHolds)(content.text)) files.push(content.file)
          return
        }
        const { fixture, answers } = content
        const shows = (test: Holds): boolean =>
          inFixture(test, fixture) ||
          answers.some((answer) => (isAnswered(answer) ? inObservation(test, answer) : test(answer.detail)))
        if (known.has(fixture.id) || shows(holds)) ids.add(fixture.id)
        else masked ||= shows(holdsToken)
      }),
    ).pipe(Effect.map(() => ({ ids, files, masked })))
  })
