import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { mkdir, readFile, rename, rm } from "node:fs/promises"
import path from "node:path"
import { type Failure, InvalidInput } from "../../kernel/model/failure.ts"
import { storage } from "../../kernel/model/storage.ts"
import { type Verdict, verdictJson } from "../../kernel/model/verdict.ts"
import { PARTIAL } from "../objects/disk.ts"
import { erasedPage } from "../render/erased.ts"
import { filesOf } from "./folder.ts"
import { type BundleDamaged, FILES } from "./layout.ts"
import { readSeal, readSealed, type Seal } from "./seal.ts"
import { type Erasure, isTombstoneName, openTombstone } from "./tombstone.ts"

export interface Explanation {
  readonly verdict: Verdict
  /** verdict.json, or the verdict without its counterexample if that was erased. */
  readonly json: string
  /** The pages that a person reads. */
  readonly markdown: string
}

/** What the tombstones claim. Whether to believe them is for an audit. */
const claimedErasures = ({ folder, envelopeHash }: Seal): Effect.Effect<Array<Erasure>, Failure> =>
  storage(`read ${folder}`, async () => {
    const names = (await filesOf(folder)).filter(isTombstoneName)
    const texts = await Promise.all(names.map((name) => readFile(path.join(folder, name), "utf8")))
    return texts
      .map((text) => openTombstone(text, envelopeHash, []))
      .flatMap((one) => ("content" in one ? [one.content] : []))
  })

/** Shows the files that were signed, so a verdict reads the same in every later release. */
export const explainFolder = (folder: string): Effect.Effect<Explanation, BundleDamaged | Failure> =>
  Effect.gen(function* () {
    const seal = yield* readSeal(folder)
    const { verdict } = seal
    if (verdict === undefined) {
      return yield* new InvalidInput({
        problem: "That is a retired adapter's archive, which has no single verdict to explain.",
        next: "Check it with `harness audit`, and unpack it with `tar --zstd -xf`.",
      })
    }
    const erasures = yield* claimedErasures(seal)
    const text = (name: string): Effect.Effect<string | undefined, BundleDamaged | Failure> =>
      erasures.length > 0 && !existsSync(path.join(folder, name))
        ? Effect.succeed(undefined)
        : Effect.map(readSealed(seal, name), String)
    const pages = [
      erasures.length > 0 ? erasedPage(verdict, erasures) : undefined,
      yield* text(FILES.counterexample),
      yield* text(FILES.normalization),
    ]
    return {
      verdict,
      json: (yield* text(FILES.verdict)) ?? verdictJson(verdict),
      markdown: pages.filter((page) => page !== undefined).join("\n"),
    }
  })

/** Writes the bundle in `folder` as the .tar.zst that publishing it would give. */
export const exportArchive = (folder: string, verdictId: string, file: string): Effect.Effect<void, Failure> =>
  storage(`write ${file}`, async () => {
    const { packFolder } = await import("./archive.ts")
    await mkdir(path.dirname(file), { recursive: true })
    await packFolder(folder, verdictId, file + PARTIAL)
      .then(() => rename(file + PARTIAL, file))
      .finally(() => rm(file + PARTIAL, { force: true }))
  }).pipe(Effect.uninterruptible)
