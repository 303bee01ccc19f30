import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { mkdir, readFile } from "node:fs/promises"
import path from "node:path"
import { orAbsent, storage } from "../../kernel/model/storage.ts"
import { NormalizationLedger } from "../../kernel/services/normalization-ledger.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { lock } from "../../kernel/model/lock.ts"
import { parseLedger, renderLedger } from "./file.ts"
import { makeNormalizationLedger } from "./make.ts"

const nameOf = (adapter: string): string => `fixtures/${adapter}/normalization-ledger.jsonl`

/** One file for each adapter, beside its fixture sets and committed with them. */
export const NormalizationLedgerLive: Layer.Layer<NormalizationLedger, never, Workspace> = Layer.effect(
  NormalizationLedger,
  Effect.map(Workspace, ({ root, local }) =>
    makeNormalizationLedger({
      read: (adapter) =>
        Effect.flatMap(
          storage(`read ${nameOf(adapter)}`, () => readFile(path.join(root, nameOf(adapter)), "utf8").catch(orAbsent)),
          (text) => (text === undefined ? Effect.succeed([]) : parseLedger(nameOf(adapter), text)),
        ),
      write: (adapter, entries) =>
        storage(`write ${nameOf(adapter)}`, async () => {
          const file = path.join(root, nameOf(adapter))
          await mkdir(path.dirname(file), { recursive: true })
          await (await import("write-file-atomic")).default(file, renderLedger(entries))
        }),
      exclusively: (adapter, change) =>
        local.pipe(
          Effect.flatMap((folder) => lock(path.join(folder, "locks", `normalization-${adapter}`))),
          Effect.zipRight(change),
          Effect.scoped,
        ),
    }),
  ),
)
