import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { appendFile, mkdir, readdir, readFile, rename, rm, truncate, writeFile } from "node:fs/promises"
import path from "node:path"
import { type Failure, newerFormat } from "../../kernel/model/failure.ts"
import type { Sealed } from "../../kernel/model/raw.ts"
import { orAbsent, storage } from "../../kernel/model/storage.ts"
import { MaskKeyUnavailable } from "../../kernel/model/unverifiable.ts"
import { Vault, type VaultEntries, type VaultPage } from "../../kernel/services/vault.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { keyMismatch, keysOf, type MaskKey } from "../masking/key.ts"
import { FORMAT, heading, layoutOf, openFrame, sealFrame } from "./page.ts"

interface Opened {
  readonly key: MaskKey
  readonly entries: Map<string, Sealed>
  /** Where the last sound frame ends. */
  readonly end: number
}

const PRIVATE = { mode: 0o600 }

const nameOf = ({ recordingId, segment }: VaultPage): string => `${recordingId}/${segment}.page`

const makeVault = (workspace: Workspace["Type"]): Vault["Type"] => {
  const keys = keysOf(workspace)
  const vault = path.join(workspace.root, ".harness", "vault")
  const folderOf = (recordingId: string): string =>
    // A set's manifest can be edited, and its id must not lead out of the vault.
    path.join(vault, recordingId.replace(/[^\w-]|^$/g, "_"))
  const fileOf = (page: VaultPage): string => path.join(folderOf(page.recordingId), `${page.segment}.page`)
  const alone = Effect.unsafeMakeSemaphore(1).withPermits(1)
  /** The page that the last append left whole, so that the next need not read it. */
  let tip: { readonly file: string; readonly key: MaskKey } | undefined

  const read = (page: VaultPage): Effect.Effect<Opened | undefined, MaskKeyUnavailable | Failure> =>
    Effect.gen(function* () {
      const file = fileOf(page)
      const bytes = yield* storage(`read ${file}`, () => readFile(file).catch(orAbsent))
      const layout = bytes === undefined ? undefined : layoutOf(bytes)
      if (layout === undefined) return undefined
      if (layout.format > FORMAT) return yield* newerFormat(file, layout.format, FORMAT)
      const key = yield* keys.find
      if (key?.id !== layout.keyId) {
        return yield* new MaskKeyUnavailable({ detail: `The vault was sealed with ${keyMismatch(layout.keyId, key)}.` })
      }
      const frames = layout.frames.map((frame) => openFrame(key.vault, nameOf(page), frame))
      // A crash can leave the last frame at its full length with only some of its bytes.
      const isTorn = frames.length > 0 && frames.at(-1) === undefined
      if (frames.slice(0, -1).includes(undefined)) {
        return yield* new MaskKeyUnavailable({ detail: `The vault's page ${nameOf(page)} is damaged.` })
      }
      const end = isTorn ? layout.end - layout.frames.at(-1)!.length : layout.end
      return { key, entries: new Map(frames.flatMap((entries) => entries ?? [])), end }
    })

  /** Makes the page end on a whole frame, and gives its key. */
  const prepare = (page: VaultPage): Effect.Effect<MaskKey, MaskKeyUnavailable | Failure> =>
    Effect.gen(function* () {
      const file = fileOf(page)
      const opened = yield* read(page)
      const key = opened?.key ?? (yield* keys.ensure)
      yield* workspace.local
      yield* storage(`write ${file}`, async () => {
        if (opened !== undefined) return truncate(file, opened.end)
        await mkdir(path.dirname(file), { recursive: true, mode: 0o700 })
        return writeFile(file, heading(key.id), PRIVATE)
      })
      return key
    })

  const append = (page: VaultPage, entries: VaultEntries): Effect.Effect<void, MaskKeyUnavailable | Failure> =>
    Effect.gen(function* () {
      const file = fileOf(page)
      const key = tip?.file === file ? tip.key : yield* prepare(page)
      tip = undefined
      yield* storage(`write ${file}`, () =>
        appendFile(file, sealFrame(key.vault, nameOf(page), entries), { ...PRIVATE, flush: true }),
      )
      tip = { file, key }
    })

  const erase = (page: VaultPage, ids: ReadonlySet<string>): Effect.Effect<void, MaskKeyUnavailable | Failure> =>
    Effect.gen(function* () {
      const opened = yield* read(page)
      if (opened === undefined) return
      const { key, entries } = opened
      for (const id of ids) entries.delete(id)
      yield* storage(`write ${fileOf(page)}`, async () => {
        const bytes = Buffer.concat([heading(key.id), sealFrame(key.vault, nameOf(page), entries)])
        // One fixed name, so that a draft left by a kill is replaced by the next erasure instead of outliving it.
        const draft = `${fileOf(page)}.draft`
        await writeFile(draft, bytes, { ...PRIVATE, flush: true })
        await rename(draft, fileOf(page))
      })
    })

  return {
    append: (page, entries) =>
      entries.size === 0 ? Effect.void : alone(Effect.uninterruptible(append(page, entries))),
    open: (page) => Effect.map(read(page), (opened) => opened?.entries ?? new Map()),
    pages: storage(`read ${vault}`, async () =>
      ((await readdir(vault, { recursive: true }).catch(orAbsent)) ?? []).sort().flatMap((file) => {
        const { dir, name, ext } = path.parse(file)
        return ext === ".page" ? [{ recordingId: dir, segment: Number(name) }] : []
      }),
    ),
    erase: (page, ids) => alone(erase(page, ids)),
    destroy: (recordingId) =>
      alone(
        storage(`remove ${folderOf(recordingId)}`, () => {
          tip = undefined
          return rm(folderOf(recordingId), { recursive: true, force: true })
        }),
      ),
  }
}

export const VaultLive: Layer.Layer<Vault, never, Workspace> = Layer.effect(Vault, Effect.map(Workspace, makeVault))
