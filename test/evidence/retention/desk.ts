import fs from "node:fs"
import path from "node:path"
import { gunzipSync } from "node:zlib"
import { Effect, Layer, Redacted } from "effect"
import { auditBundle } from "../../../src/evidence/bundle/audit.ts"
import { EvidenceLive } from "../../../src/evidence/bundle/evidence.ts"
import { FixtureStoreLive } from "../../../src/evidence/fixtures/store.ts"
import { eraseSubject } from "../../../src/evidence/retention/erase.ts"
import { trustedKeys } from "../../../src/evidence/signing/keyring.ts"
import { WorkLedgerUnavailable } from "../../../src/kernel/model/failure.ts"
import { address } from "../../../src/kernel/model/fixture.ts"
import { FixtureStore } from "../../../src/kernel/services/fixture-store.ts"
import { Masker } from "../../../src/kernel/services/masker.ts"
import { Vault } from "../../../src/kernel/services/vault.ts"
import { WorkLedger } from "../../../src/kernel/services/work-ledger.ts"
import { maskerMemory } from "../../../src/lab/masking/memory.ts"
import { VaultLive } from "../../../src/lab/vault/vault.ts"
import { judged, type RunOptions, written } from "../../support/bundles.ts"
import { originWith } from "../../support/fixture-sets.ts"
import { scratchFolder } from "../../support/project.ts"
import { settingsWith, unitOf, workspaceAt } from "../../support/settings.ts"

export const ANN = "ann@example.com"
export const BOB = "bob@example.com"
export const CARD = "4111111111111111"

/** A request's path, and the JSON that answered it. */
export type Exchange = [path: string, answer: object]

export const PEOPLE: Exchange[] = [
  [`/lookup?email=${ANN}`, { email: ANN, totalCents: 4899 }],
  [`/lookup?email=${BOB}`, { email: BOB, totalCents: 4899 }],
  ["/accounts/acct-1007?access_token=s3cr3t-Token-0123456789", { totalCents: 4899 }],
]

/** A workspace with real sets, vault, masking and bundles. `events` is what the work-ledger was told. */
export function desk(config = {}, { root = scratchFolder(), key = "the first masking key" as string | null } = {}) {
  const events = []
  const workLedger = { accepts: Infinity, verdicts: [] }
  const append = (event) =>
    workLedger.accepts-- > 0
      ? Effect.sync(() => events.push(event))
      : new WorkLedgerUnavailable({ detail: "it was told to fail." })
  const verdicts = () => Effect.succeed({ items: workLedger.verdicts, next: null })
  const layer = Layer.mergeAll(FixtureStoreLive, EvidenceLive, VaultLive, maskerMemory({ key })).pipe(
    Layer.provideMerge(
      Layer.merge(workspaceAt(root, settingsWith({ config })), Layer.mock(WorkLedger, { append, verdicts })),
    ),
  )
  const run = (effect) => Effect.runPromise(Effect.provide(Effect.scoped(effect), layer))

  const recording = (exchanges: Exchange[], source: string) =>
    Effect.gen(function* () {
      const masking = yield* (yield* Masker).forRecording(unitOf(), ["items"])
      const writer = yield* (yield* FixtureStore).begin(originWith({ maskKeyId: masking.keyId, source }), true)
      const sealed = new Map()
      const batch = exchanges.map(([path, answer]) => {
        const request = { method: "GET", path, headers: [], body: Buffer.alloc(0) }
        const headers = [["content-type", "application/json"]]
        const response = { status: 200, headers, body: Buffer.from(JSON.stringify(answer)) }
        const masked = masking.exchange("items", request, { response }, (text) => text)
        const addressed = address(masked.content)
        if (masked.sealed) sealed.set(addressed.fixture.id, masked.sealed)
        return addressed
      })
      yield* (yield* Vault).append({ recordingId: writer.recordingId, segment: writer.segment() }, sealed)
      yield* writer.append(batch)
      return { writer, batch }
    })
  const freezing = (exchanges = PEOPLE) =>
    Effect.scoped(
      Effect.flatMap(recording(exchanges, "file"), ({ writer, batch }) =>
        Effect.map(writer.freeze, (set) => ({ set, batch })),
      ),
    )

  return {
    root,
    events,
    workLedger,
    run,
    recording,
    freezing,
    record: (exchanges = PEOPLE) => run(freezing(exchanges)),
    leaveIncomplete: async (exchanges = PEOPLE) => (await run(recording(exchanges, "listen"))).writer.recordingId,
    bundle: async ({ set, batch }, options: RunOptions = {}) =>
      run(written(await judged({ batches: [batch], basis: { set }, ...options }))),
    audit: (location: string) => run(Effect.flatMap(trustedKeys, (keys) => auditBundle(location, keys))),
    erase: (subject: string) => run(eraseSubject(Redacted.make(subject))),
    tokenOf: async (value: string) => (await run(Effect.flatMap(Masker, (masker) => masker.tokensOf(value)))).tokens[0],
    /** The path of every request in the vault. */
    vault: () =>
      run(
        Effect.gen(function* () {
          const vault = yield* Vault
          const pages = yield* Effect.forEach(yield* vault.pages, vault.open)
          return pages.flatMap((entries) => [...entries.values()].map(({ request }) => request.path))
        }),
      ),
    /** The files of the workspace that hold `text`, packed or not. */
    holding: (text: string) => filesHolding(root, text),
  }
}

export const filesHolding = (root: string, text: string) =>
  fs.readdirSync(root, { recursive: true, encoding: "utf8" }).filter((name) => {
    if (!fs.statSync(path.join(root, name)).isFile()) return false
    const bytes = fs.readFileSync(path.join(root, name))
    return (bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes, { finishFlush: 2 }) : bytes).includes(text)
  })
