import { Effect, Layer } from "effect"
import fs from "node:fs"
import path from "node:path"
import { describe, expect, it } from "vitest"
import type { Sealed } from "../../../src/kernel/model/raw.ts"
import { Vault } from "../../../src/kernel/services/vault.ts"
import { vaultMemory } from "../../../src/lab/vault/memory.ts"
import { VaultLive } from "../../../src/lab/vault/vault.ts"
import { observationOf, requestOf } from "../../support/masking.ts"
import { scratchFolder } from "../../support/project.ts"
import { workspaceAt } from "../../support/settings.ts"

const run = Effect.runPromise
const live = (root = scratchFolder()) => run(Effect.provide(Vault, Layer.provide(VaultLive, workspaceAt(root))))

const sealed = (id: string): Sealed => ({
  request: requestOf({ path: `/hunter2/${id}`, body: Buffer.from([0, 0xff, 0x0a]) }),
  answers: [observationOf({ body: "hunter2\n" }).response],
  secrets: new Map([["token", "hunter2 \ud800"]]),
})
const entries = (...ids: string[]) => new Map(ids.map((id) => [id, sealed(id)]))
const page = { recordingId: "rec-1", segment: 0 }

describe.each([
  ["memory", () => run(Effect.provide(Vault, vaultMemory()))],
  ["files", () => live()],
])("the Vault in %s", (_, make) => {
  it("gives back all that was appended to a page, and nothing of another", async () => {
    const vault = await make()
    const appends = [
      vault.append(page, entries("a")),
      vault.append({ ...page, segment: 1 }, entries("x")),
      vault.append(page, entries("b", "c")),
    ]
    await run(Effect.all(appends, { concurrency: "unbounded" }))
    expect(await run(vault.open(page))).toEqual(entries("a", "b", "c"))
    expect(await run(vault.open({ ...page, segment: 2 }))).toEqual(entries())
    expect(await run(vault.pages)).toEqual([page, { ...page, segment: 1 }])
  })

  it("erases single entries, and takes more afterwards", async () => {
    const vault = await make()
    await run(
      Effect.all([
        vault.append(page, entries("a", "b")),
        vault.erase(page, new Set("a")),
        vault.append(page, entries("c")),
      ]),
    )
    await run(vault.erase({ ...page, segment: 9 }, new Set("b")))
    expect(await run(vault.open(page))).toEqual(entries("b", "c"))
  })

  it("destroys one recording", async () => {
    const vault = await make()
    const other = { ...page, recordingId: "rec-2" }
    await run(
      Effect.all([
        vault.append(other, entries("b")),
        vault.append(page, entries("a")),
        vault.destroy("rec-1"),
        vault.destroy(""),
      ]),
    )
    expect(await run(vault.pages)).toEqual([other])
  })
})

describe("a page on disk", () => {
  async function written() {
    const root = scratchFolder()
    const vault = await live(root)
    await run(Effect.all([vault.append(page, entries("a")), vault.append(page, entries("b"))]))
    const file = path.join(root, ".harness/vault/rec-1/0.page")
    const edit = (change: (bytes: Buffer) => Buffer | string) => fs.writeFileSync(file, change(fs.readFileSync(file)))
    return { root, file, edit, vault: await live(root) }
  }

  it("is encrypted and private", async () => {
    const { file } = await written()
    expect(fs.readFileSync(file, "latin1")).not.toMatch(/hunter2|token/)
    expect(fs.statSync(file).mode & 0o777).toBe(0o600)
  })

  it.each([
    ["cut short", (bytes: Buffer) => bytes.subarray(0, -5), ["a"]],
    ["left unwritten at its full length", (bytes: Buffer) => bytes.fill(0, bytes.length - 20), ["a"]],
    ["followed by zeros", (bytes: Buffer) => Buffer.concat([bytes, Buffer.alloc(64)]), ["a", "b"]],
    ["cut in its first line", (bytes: Buffer) => bytes.subarray(0, 9), []],
  ])("loses only its tail when that is %s", async (_, tear, kept) => {
    const { vault, edit } = await written()
    edit(tear)
    expect(await run(vault.open(page))).toEqual(entries(...kept))
    await run(vault.append(page, entries("c")))
    expect(await run(vault.open(page))).toEqual(entries(...kept, "c"))
  })

  it("is refused when it was altered, or moved to another page's place", async () => {
    const { vault, edit, file } = await written()
    fs.copyFileSync(file, file.replace("0.page", "1.page"))
    edit((bytes) => bytes.fill(0, 80, 90))
    for (const segment of [0, 1]) {
      expect(await run(Effect.flip(vault.open({ ...page, segment })))).toMatchObject({
        detail: expect.stringMatching(/damaged/),
      })
    }
  })

  it("is refused without its key, and none is made", async () => {
    const { vault, root } = await written()
    fs.rmSync(path.join(root, ".harness/keys"), { recursive: true })
    expect(await run(Effect.flip(vault.open(page)))).toMatchObject({ _tag: "MaskKeyUnavailable" })
    expect(fs.existsSync(path.join(root, ".harness/keys"))).toBe(false)
  })

  it("is refused with advice when it is newer", async () => {
    const { vault, edit } = await written()
    edit((bytes) => bytes.toString().replace("vault 1", "vault 2"))
    expect((await run(Effect.flip(vault.open(page)))).message).toMatch(/Upgrade/)
  })
})
