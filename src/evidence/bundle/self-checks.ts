import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import path from "node:path"
import type { CitedSelfCheck, SelfCheckClaim } from "../../kernel/model/basis.ts"
import { type Failure, newerFormat } from "../../kernel/model/failure.ts"
import { hashOfJson, hexOf, sha256 } from "../../kernel/model/hash.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { diskObjects } from "../objects/disk.ts"
import type { ObjectStore } from "../objects/object-store.ts"
import { sharedObjects } from "../objects/shared.ts"
import type { Opened } from "../signing/dsse.ts"
import type { PublicKey, SigningKey } from "../signing/key.ts"
import { signingKey, trustedKeys } from "../signing/keyring.ts"
import { attest, openAttestation } from "../signing/statement.ts"
import { BUNDLE_VERSION } from "./layout.ts"

const KIND = "self-check"

interface Predicate {
  readonly version: number
  readonly checkedAt: string
  readonly claim: SelfCheckClaim
}

export const signSelfCheck = (claim: SelfCheckClaim, checkedAt: string, key: SigningKey): string =>
  attest(
    KIND,
    {
      subjects: new Map([[`${claim.adapter}/${claim.unit}`, claim.fixtureSetHash]]),
      predicate: { version: BUNDLE_VERSION, checkedAt, claim } satisfies Predicate,
    },
    key,
  )

/** Opens a signed self-check. One of any other claim counts as altered. */
export const openSelfCheck = (
  envelope: string,
  claim: SelfCheckClaim,
  trusted: ReadonlyArray<PublicKey>,
): Opened<Predicate> => {
  const opened = openAttestation(KIND, envelope, trusted)
  if (opened.status === "altered") return opened
  const content = opened.content.predicate as Predicate
  return hashOfJson({ claim: content.claim }) === hashOfJson({ claim })
    ? { ...opened, content }
    : { status: "altered", problem: "it is of another fixture set, rule set or header allowlist" }
}

const short = (hash: string): string => hexOf(hash).slice(0, 16)

const prefixOf = (claim: SelfCheckClaim): string => `self-check-${short(hashOfJson(claim))}-`

/** Where each passing run leaves its statement: outside fixtures/, so that a verify never changes the checkout. */
export const keptSelfChecks: Effect.Effect<ObjectStore, Failure, Workspace> = Effect.flatMap(
  Workspace,
  ({ local, settings }) =>
    Effect.map(
      local,
      (folder) => sharedObjects(settings, "self-checks") ?? diskObjects(path.join(folder, "self-checks")),
    ),
)

export const attestSelfCheck = (claim: SelfCheckClaim): Effect.Effect<void, Failure, Workspace> =>
  Effect.gen(function* () {
    const [key, kept] = yield* Effect.all([signingKey, keptSelfChecks])
    const name = `${claim.adapter}/${prefixOf(claim)}${short(sha256(key.id))}.dsse.json`
    if ((yield* kept.revision(name)) !== undefined) return
    const checkedAt = new Date(yield* Clock.currentTimeMillis).toISOString()
    yield* kept.put(name, Buffer.from(signSelfCheck(claim, checkedAt, key)))
  })

const findIn = (
  objects: ObjectStore,
  claim: SelfCheckClaim,
): Effect.Effect<(CitedSelfCheck & { readonly name: string }) | undefined, Failure, Workspace> =>
  Effect.gen(function* () {
    const trusted = yield* trustedKeys
    for (const file of (yield* objects.list(claim.adapter)).objects) {
      if (!file.startsWith(prefixOf(claim))) continue
      const name = `${claim.adapter}/${file}`
      // A committed file may have been through an editor, which ends it with a line break.
      const envelope = String(yield* objects.read(name)).trim()
      const opened = openSelfCheck(envelope, claim, trusted)
      if (opened.status !== "trusted") continue
      const { version, checkedAt } = opened.content
      if (version > BUNDLE_VERSION) return yield* newerFormat(objects.locate(name), version, BUNDLE_VERSION)
      return { name, checkedAt, envelope }
    }
    return undefined
  })

/** A retired adapter has to verify from any checkout, so the statement that it cites is copied into fixtures/. */
export const findSelfCheck = (claim: SelfCheckClaim): Effect.Effect<CitedSelfCheck | undefined, Failure, Workspace> =>
  Effect.gen(function* () {
    const { root, settings } = yield* Workspace
    const checkout = diskObjects(path.join(root, "fixtures"))
    const found = (yield* findIn(checkout, claim)) ?? (yield* findIn(yield* keptSelfChecks, claim))
    if (found === undefined) return undefined
    const { name, ...cited } = found
    if (settings.store === undefined && (yield* checkout.revision(name)) === undefined) {
      yield* checkout.put(name, Buffer.from(cited.envelope))
      yield* Effect.log(`Commit fixtures/${name}: it is the self-check that this retired adapter cites.`)
    }
    return cited
  })
