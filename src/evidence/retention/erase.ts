import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { type Failure, InvalidInput } from "../../kernel/model/failure.ts"
import type { MaskKeyUnavailable } from "../../kernel/model/unverifiable.ts"
import { Masker } from "../../kernel/services/masker.ts"
import type { Vault } from "../../kernel/services/vault.ts"
import type { WorkLedger } from "../../kernel/services/work-ledger.ts"
import type { Workspace } from "../../kernel/services/workspace.ts"
import { listBundles } from "../bundle/shelf.ts"
import { dropLeftovers } from "./leftovers.ts"
import { takeCustody } from "./custody.ts"
import { eraseInArchives, eraseInBundles } from "./erase-evidence.ts"
import { eraseFromHolding } from "./erase-set.ts"
import { eraseFromVault, searchVault } from "./erase-vault.ts"
import { type Holding, labelOf, recordingOf } from "./inventory.ts"
import { beingRecorded, type Omission, orOmit } from "./omission.ts"
import { type HoldingHits, type Query, searchHolding } from "./search.ts"
import { matcherOf, pageMatcherOf } from "./subject.ts"

export interface Erased {
  readonly fixtures: number
  readonly sets: ReadonlyArray<Pick<Holding, "adapter" | "unit" | "id"> & { readonly fixtures: number }>
  readonly vaultEntries: number
  /** Where each bundle or archive that changed is. */
  readonly bundles: ReadonlyArray<string>
  /** The erasure is complete only if this is empty. */
  readonly unsearched: ReadonlyArray<Omission>
}

const SHORTEST_SUBJECT = 3

const queryOf = (subject: string): Effect.Effect<Omit<Query, "known">, Failure, Masker> =>
  subject.replace(/[^\p{L}\p{N}]/gu, "").length < SHORTEST_SUBJECT
    ? new InvalidInput({
        problem: `A subject of fewer than ${SHORTEST_SUBJECT} letters or digits would match other people's fixtures.`,
        next: "Name the person by a longer value, such as an email address or an account's path.",
      })
    : Effect.flatMap(Masker, (masker) => masker.tokensOf(subject)).pipe(
        Effect.catchTag("MaskKeyUnavailable", () => Effect.succeed({ keyId: undefined, tokens: [] })),
        Effect.map(({ keyId, tokens }) => ({
          keyId,
          holds: matcherOf(subject, tokens),
          pageHolds: pageMatcherOf(subject, tokens),
        })),
      )

/**
 * Erases every fixture that holds one person's value, as a token or as text, with its vault entry and its copies in
 * bundles. Each step leaves what a second run needs to find the rest: the bundles go before the sets whose ids name
 * their fixtures, and a set's tombstones name its vault entries.
 */
export const eraseSubject = (
  subject: Redacted.Redacted<string>,
): Effect.Effect<Erased, MaskKeyUnavailable | Failure, Workspace | WorkLedger | Masker | Vault> =>
  Effect.gen(function* () {
    const byValue = yield* queryOf(Redacted.value(subject).trim())
    const { holdings, busy } = yield* takeCustody
    const inVault = yield* searchVault(byValue.holds, new Set(busy.flatMap((holding) => recordingOf(holding) ?? [])))
    const unsearched = busy.map(beingRecorded)
    const found: Array<HoldingHits> = []
    for (const holding of holdings) {
      const search = searchHolding(holding, { ...byValue, known: inVault.ids })
      const hits = yield* orOmit(labelOf(holding), unsearched)(search)
      if (hits !== undefined) found.push(hits)
      unsearched.push(...(hits?.omissions ?? []))
    }
    const known = new Set([...inVault.ids, ...found.flatMap(({ ids }) => [...ids])])

    const query = { ...byValue, known }
    const before = yield* listBundles
    const bundles = [
      ...(yield* eraseInBundles(before, query, unsearched)),
      ...(yield* eraseInArchives(query, unsearched)),
    ]
    for (const hits of found) yield* eraseFromHolding(hits)
    // A verify that ran meanwhile may have copied a segment before it was rewritten.
    const settled = new Set(before.filter(({ kind }) => kind !== "staged").map(({ location }) => location))
    const since = (yield* listBundles).filter(({ location }) => !settled.has(location))
    bundles.push(...(yield* eraseInBundles(since, query, unsearched)))
    yield* dropLeftovers
    const vaultEntries = yield* eraseFromVault(inVault.pages, known, found)

    const sets = found
      .filter(({ count }) => count > 0)
      .map(({ holding: { adapter, unit, id }, count }) => ({ adapter, unit, id, fixtures: count }))
    const fixtures = sets.reduce((sum, set) => sum + set.fixtures, 0)
    return { fixtures, sets, vaultEntries, bundles, unsearched: [...unsearched, ...inVault.omissions] }
  }).pipe(Effect.scoped)
