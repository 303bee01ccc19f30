import { randomBytes } from "node:crypto"
import fs from "node:fs"
import path from "node:path"
import { buffer } from "node:stream/consumers"
import { Effect } from "effect"
import { expect, it } from "vitest"
import type { ObjectStore } from "../../../src/evidence/objects/object-store.ts"
import { scratchFolder } from "../../support/project.ts"

const run = Effect.runPromise
const bytes = (text: string) => Buffer.from(text)

export function objectStoreContract(make: () => ObjectStore | Promise<ObjectStore>) {
  it("writes a key once", async () => {
    const objects = await make()
    expect(await run(objects.put("a/b.json", bytes("first")))).toBe(true)
    expect(await run(objects.put("a/b.json", bytes("second")))).toBe(false)
    expect(await run(objects.read("a/b.json"))).toEqual(bytes("first"))
  })

  it("lets one of many writers have a key", async () => {
    const objects = await make()
    const won = await Promise.all(["0", "1", "2", "3", "4"].map((text) => run(objects.put("key", bytes(text)))))
    expect(won.filter(Boolean)).toHaveLength(1)
    expect(await run(objects.read("key"))).toEqual(bytes(String(won.indexOf(true))))
  })

  it("tells an empty object from none", async () => {
    const objects = await make()
    await run(objects.put("empty", bytes("")))
    expect(await run(objects.read("empty"))).toEqual(bytes(""))
    expect(await run(Effect.all([objects.read("x/y"), objects.stream("x/y"), objects.revision("x/y")]))).toEqual([
      undefined,
      undefined,
      undefined,
    ])
  })

  it("streams a large file in and out, once", async () => {
    const objects = await make()
    const file = path.join(scratchFolder(), "large")
    const content = randomBytes(6 * 1024 * 1024)
    fs.writeFileSync(file, content)
    expect(await run(objects.put("large", { file }))).toBe(true)
    fs.writeFileSync(file, Buffer.alloc(content.length))
    expect(await run(objects.put("large", { file }))).toBe(false)
    expect((await buffer((await run(objects.stream("large")))!)).equals(content)).toBe(true)
  })

  it("fails, and writes nothing, when the file to send is missing", async () => {
    const objects = await make()
    const failure = await run(Effect.flip(objects.put("key", { file: path.join(scratchFolder(), "gone") })))
    expect(failure.message).toContain("ENOENT")
    expect(await run(objects.list(""))).toEqual({ objects: [], folders: [] })
  })

  it("lists one level", async () => {
    const objects = await make()
    for (const key of ["a/2", "a/1", "a/deep/er/3", "ab/4"]) await run(objects.put(key, bytes(key)))
    expect(await run(objects.list("a"))).toEqual({ objects: ["1", "2"], folders: ["deep"] })
    expect(await run(objects.list(""))).toEqual({ objects: [], folders: ["a", "ab"] })
    expect(await run(objects.list("none"))).toEqual({ objects: [], folders: [] })
  })

  it("replaces only the revision that was read", async () => {
    const objects = await make()
    await run(objects.put("key", bytes("both")))
    const revision = (await run(objects.revision("key")))!
    expect(await run(objects.replace("key", bytes("left"), revision))).toBe(true)
    expect(await run(objects.replace("key", bytes("right"), revision))).toBe(false)
    expect(await run(objects.read("key"))).toEqual(bytes("left"))
  })

  it("does not bring back a removed object by replacing it", async () => {
    const objects = await make()
    await run(objects.put("key", bytes("one")))
    const revision = (await run(objects.revision("key")))!
    await run(objects.remove("key"))
    expect(await run(objects.replace("key", bytes("two"), revision))).toBe(false)
    expect(await run(objects.read("key"))).toBeUndefined()
  })

  it("removes an object or a folder, and nothing that merely starts alike", async () => {
    const objects = await make()
    for (const key of ["a/1", "a/deep/2", "ab/3", "c", "cd"]) await run(objects.put(key, bytes(key)))
    await run(Effect.forEach(["a", "c", "never"], objects.remove))
    expect(await run(objects.list(""))).toEqual({ objects: ["cd"], folders: ["ab"] })
  })
}
