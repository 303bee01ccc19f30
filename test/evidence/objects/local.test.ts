import fs from "node:fs"
import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import { diskObjects } from "../../../src/evidence/objects/disk.ts"
import { lock, tryLock } from "../../../src/kernel/model/lock.ts"
import { memoryObjects } from "../../../src/evidence/objects/memory.ts"
import { scratchFolder } from "../../support/project.ts"
import { objectStoreContract } from "./contract.ts"

const run = Effect.runPromise

describe.each([
  ["memory", memoryObjects],
  ["disk", () => diskObjects(scratchFolder())],
])("objects in %s", (_, make) => {
  objectStoreContract(make)

  it("extends an object from a given length", async () => {
    const objects = make()
    await run(objects.extend("a/log", 0, Buffer.from("whole torn")))
    await run(objects.extend("a/log", 6, Buffer.from("next")))
    expect(String(await run(objects.read("a/log")))).toBe("whole next")
  })
})

it("hides what a killed writer left on disk, and removes it with the object", async () => {
  const root = scratchFolder()
  const objects = diskObjects(root)
  await run(objects.put("key", Buffer.from("old")))
  fs.writeFileSync(`${root}/key.1234.partial`, "old")
  expect((await run(objects.list(""))).objects).toEqual(["key"])
  await run(objects.replace("key", Buffer.from("new"), (await run(objects.revision("key")))!))
  expect(fs.readdirSync(root)).toEqual(["key"])
})

it("gives a lock to one holder at a time", async () => {
  const file = `${scratchFolder()}/locks/one.lock`
  expect(await run(Effect.scoped(Effect.all([tryLock(file), tryLock(file)])))).toEqual([true, false])
  const steps: string[] = []
  const step = (name: string) => Effect.sync(() => steps.push(name))
  const turn = Effect.scoped(Effect.all([lock(file), step("in"), Effect.sleep(20), step("out")]))
  await run(Effect.all([turn, turn], { concurrency: 2 }))
  expect(steps).toEqual(["in", "out", "in", "out"])
})
