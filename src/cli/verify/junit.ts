import type * as Effect from "effect/Effect"
import { mkdir, writeFile } from "node:fs/promises"
import path from "node:path"
import { type Case, junitXml } from "../../evidence/ci/junit.ts"
import type { StorageFailed } from "../../kernel/model/failure.ts"
import { storage } from "../../kernel/model/storage.ts"

export const writeJunit = (file: string, cases: ReadonlyArray<Case>): Effect.Effect<void, StorageFailed> =>
  storage(`write --junit ${file}`, async () => {
    await mkdir(path.dirname(file), { recursive: true })
    await writeFile(file, junitXml(cases))
  })
