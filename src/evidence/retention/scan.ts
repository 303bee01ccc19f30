import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { isAnswered } from "../../kernel/model/answer.ts"
import type { Failure } from "../../kernel/model/failure.ts"
import type { Mask } from "../../kernel/model/fixture.ts"
import { sha256 } from "../../kernel/model/hash.ts"
import { storage } from "../../kernel/model/storage.ts"
import { Masker, type Scanner } from "../../kernel/services/masker.ts"
import type { WorkLedger } from "../../kernel/services/work-ledger.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { bundleContents, describeBundle, textOfFile } from "../bundle/contents.ts"
import { quarantineBundle } from "../bundle/erasure.ts"
import { FILES } from "../bundle/layout.ts"
import { type BundleRef, listBundles } from "../bundle/shelf.ts"
import { segmentKey } from "../fixtures/layout.ts"
import { committedSets } from "../fixtures/shelves.ts"
import { dropLeftovers } from "./leftovers.ts"
import { logBundleAction } from "./bundle-event.ts"
import { fixturesOf, inspectSegments } from "./contents.ts"
import { takeCustody } from "./custody.ts"
import { quarantine } from "./destroy.ts"
import { type Holding, labelOf } from "./inventory.ts"
import { type Omission, orOmit, unreadable } from "./omission.ts"
import { strayKeys } from "./own-files.ts"

/** Where a value stands in the clear, and what it looks like. Never the value. */
export interface Finding {
  readonly file: string
  readonly fixtureId?: string
  readonly field: string
  readonly kind: string
}

/** A set, a bundle or a stray file that tripped the scan. */
export interface Leak {
  readonly place: string
  count: number
  /** The first few. */
  readonly findings: Array<Finding>
  /** Null for what could not be moved: a stray file, or a run that is under way. */
  quarantinedAt: string | null
}

export interface Scanned {
  readonly sets: number
  readonly bundles: number
  readonly leaks: ReadonlyArray<Leak>
  readonly unscanned: ReadonlyArray<Omission>
}

const FINDINGS_KEPT = 20

const leakAt = (place: string): Leak => ({ place, count: 0, findings: [], quarantinedAt: null })

const note = (leak: Leak, masks: ReadonlyArray<Mask>, where: Pick<Finding, "file" | "fixtureId">): void => {
  leak.count += masks.length
  for (const { field, kind } of masks.slice(0, FINDINGS_KEPT - leak.findings.length)) {
    leak.findings.push({ ...where, field, kind })
  }
}

type Needs = Workspace | WorkLedger | Masker

/** An adapter's own fields and exemptions count while it is in the configuration. */
const scannerOf = (adapter = ""): Effect.Effect<Scanner, Failure, Workspace | Masker> =>
  Effect.gen(function* () {
    return yield* (yield* Masker).forScan((yield* Workspace).settings.adapters[adapter]?.masking)
  })

const scanHolding = (holding: Holding, leak: Leak, unscanned: Array<Omission>): Effect.Effect<void, Failure, Needs> =>
  Effect.flatMap(scannerOf(holding.adapter), (scanner) =>
    inspectSegments(holding, ({ index, entries }) =>
      Effect.sync(() => {
        if (entries === undefined) unscanned.push(unreadable(holding, index))
        const file = holding.shelf.objects.locate(segmentKey(holding.folder, index))
        for (const fixture of fixturesOf(entries)) note(leak, scanner.fixture(fixture), { file, fixtureId: fixture.id })
      }),
    ),
  )

/** Pages made from the configuration name the team's own people and hosts. */
const EXPECTED_KIND: Readonly<Record<string, string>> = {
  [FILES.lab]: "ip",
  [FILES.normalization]: "email",
  [FILES.basis]: "email",
}

/**
 * These quote the fixtures and answers, which are scanned by field. Out of its field, an order number can pass for a
 * card and an exempt value is not known to be one. So they are scanned only once they have been changed.
 */
const isQuoting = (file: string): boolean =>
  file === FILES.verdict || file === FILES.counterexample || file.startsWith("diffs/")

const scanBundle = (ref: BundleRef, leak: Leak): Effect.Effect<void, Failure, Needs> =>
  Effect.gen(function* () {
    const description = yield* describeBundle(ref)
    const scanner = yield* scannerOf(description?.adapter)
    yield* Stream.runForEach(bundleContents(ref), (content) =>
      Effect.sync(() => {
        const file = `${ref.location}/${content.file}`
        if ("text" in content) {
          if (isQuoting(content.file) && description?.files.get(content.file) === sha256(content.text)) return
          const masks = scanner.text(content.text).filter(({ kind }) => kind !== EXPECTED_KIND[content.file])
          return note(leak, masks, { file })
        }
        const { fixture, answers } = content
        const inAnswers = answers.flatMap((answer) => {
          if (!isAnswered(answer)) return scanner.text(answer.detail)
          return answer.response === fixture.observed.response && answer.effects === fixture.observed.effects
            ? []
            : scanner.observation(answer, fixture.request)
        })
        note(leak, [...scanner.fixture(fixture), ...inAnswers], { file, fixtureId: fixture.id })
      }),
    )
    if (leak.count === 0) return
    yield* logBundleAction("quarantine", ref, description, description?.set?.count ?? 0)
    yield* dropLeftovers
    leak.quarantinedAt = (yield* quarantineBundle(ref)) ?? null
  })

/** A file that someone else put among an adapter's sets is scanned as text, and left where it is. */
const scanStrays = (adapter: string, unscanned: Array<Omission>): Effect.Effect<Array<Leak>, Failure, Needs> =>
  Effect.gen(function* () {
    const objects = committedSets(yield* Workspace)
    const scanner = yield* scannerOf(adapter)
    return yield* Effect.forEach(yield* strayKeys(objects, adapter), (key) =>
      Effect.gen(function* () {
        const leak = leakAt(objects.locate(key))
        const text = yield* objects.read(key).pipe(
          Effect.flatMap((bytes) => storage(`unpack ${leak.place}`, async () => bytes && textOfFile(key, bytes))),
          orOmit(leak.place, unscanned),
        )
        note(leak, scanner.text(text ?? ""), { file: leak.place })
        return leak
      }),
    )
  })

/** Looks for unmasked data in every set and bundle that is not in quarantine yet, and puts there what has any. */
export const scanStore: Effect.Effect<Scanned, Failure, Needs> = Effect.gen(function* () {
  const { holdings, busy } = yield* takeCustody
  const sets = [...holdings, ...busy].filter(({ shelf }) => shelf.name !== "quarantine")
  // An unfinished run does not say which adapter's exemptions apply to it, and is scanned once it is a bundle.
  const bundles = (yield* listBundles).filter(({ kind }) => kind === "folder" || kind === "published")
  const leaks: Array<Leak> = []
  const unscanned: Array<Omission> = []
  for (const holding of sets) {
    const leak = leakAt(labelOf(holding))
    leaks.push(leak)
    yield* Effect.gen(function* () {
      yield* scanHolding(holding, leak, unscanned)
      if (leak.count > 0 && !busy.includes(holding)) leak.quarantinedAt = yield* quarantine(holding)
    }).pipe(orOmit(leak.place, unscanned))
  }
  for (const ref of bundles) {
    const leak = leakAt(ref.location)
    leaks.push(leak)
    yield* orOmit(leak.place, unscanned)(scanBundle(ref, leak))
  }
  const adapters = new Set([...Object.keys((yield* Workspace).settings.adapters), ...sets.map((set) => set.adapter)])
  leaks.push(...(yield* Effect.forEach(adapters, (adapter) => scanStrays(adapter, unscanned))).flat())
  const scanned = sets.filter(({ state }) => ["frozen", "incomplete", "corrupt"].includes(state))
  return { sets: scanned.length, bundles: bundles.length, leaks: leaks.filter(({ count }) => count > 0), unscanned }
}).pipe(Effect.scoped)
