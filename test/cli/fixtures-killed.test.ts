import fs from "node:fs"
import { Effect } from "effect"
import { expect, it } from "vitest"
import { isTombstone } from "../../src/kernel/model/fixture.ts"
import { liveStore } from "../evidence/fixtures/live.ts"
import { filesHolding } from "../evidence/retention/desk.ts"
import { fixtureAt, freezeSet, numbered, readSet } from "../support/fixture-sets.ts"
import { shop } from "../support/project.ts"
import { call, json } from "../support/servers.ts"

const LISTEN = ["record", "shop", "items", "--listen", "127.0.0.1:0"]

it("refuses a second record, and continues a killed one at once", async () => {
  const { project, record, verify } = await shop({ legacy: json({}) })
  const first = project.start(LISTEN)
  await call((await first.says(/Recording at (http:\S+)/))[1], { path: "/before" })
  expect(await project.run(...LISTEN)).toMatchObject({ code: 3, stderr: expect.stringContaining("Another command") })
  await expect.poll(() => filesHolding(project.root, "/before")).not.toEqual([])
  first.child.kill("SIGKILL")
  await first.done
  expect(await verify()).toMatchObject({ unverifiableReason: "NO_FIXTURES" })
  await record((send) => send({ path: "/after" }))
  expect((await project.ci("fixtures", "list")).sets).toMatchObject([{ state: "frozen", count: 2 }])
})

const DIE_AT_SECOND_SEGMENT = `
const fs = require("node:fs/promises")
const { rename } = fs
fs.rename = (from, to) => (to.endsWith("000001.ndjson.gz") ? process.kill(process.pid, "SIGKILL") : rename(from, to))`

it("leaves a readable set when an erase is killed, and finishes on the next run", async () => {
  const { project } = await shop({ legacy: json({}) })
  const run = (effect) => Effect.runPromise(Effect.provide(effect, liveStore({}, project.root).layer))
  const batch = [fixtureAt("/accounts/acct-1007"), ...numbered(999)]
  const set = await run(freezeSet(Array(3).fill(batch)))
  project.write("die.cjs", DIE_AT_SECOND_SEGMENT)
  const erase = project.start(["fixtures", "erase", "--subject", "acct-1007"], { NODE_OPTIONS: "--require ./die.cjs" })
  expect((await erase.done).code).toBe("SIGKILL")
  const tombstones = async () => (await run(readSet())).filter(isTombstone).length
  expect(await tombstones()).toBe(1)
  expect(await project.ci("fixtures", "erase", "--subject", "acct-1007")).toMatchObject({
    code: 0,
    fixtures: 2,
  })
  expect(await tombstones()).toBe(3)
  expect(fs.readdirSync(project.path(`fixtures/shop/items/${set.id}`)).filter((name) => /partial/.test(name))).toEqual(
    [],
  )
})
