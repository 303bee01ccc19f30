import { setTimeout as sleep } from "node:timers/promises"
import { expect, it } from "vitest"
import { shop } from "../support/project.ts"
import { json } from "../support/servers.ts"

const VERIFY = ["verify", "shop", "items"]

it("never lets two runs of a scenario mix their writes", async () => {
  const counter = () => {
    let count = 0
    return ({ path }) => sleep(100, json({ count: (count = path === "/reset" ? 0 : count + 1) }))
  }
  const target = { reset: { request: "POST /reset" } }
  const { project, record } = await shop({ legacy: counter(), candidate: counter(), unit: { mutations: true }, target })
  await record(async (send) => {
    for (let step = 0; step < 5; step++) await send({ method: "POST", path: "/count" })
  })
  const runs = await Promise.all([project.run(...VERIFY), project.run(...VERIFY)])
  expect(runs.map(({ code }) => code)).toEqual([0, 0])
})
