import { setTimeout as sleep } from "node:timers/promises"
import { expect, it } from "vitest"
import { makeTurns } from "../../../src/kernel/stages/record/turns.ts"

it("runs reads together and each write alone, in order of arrival", async () => {
  const inTurn = makeTurns()
  const log: string[] = []
  const work = (name: string, ms: number) =>
    inTurn(name.startsWith("w"), async () => {
      log.push(`+${name}`)
      await sleep(ms)
      log.push(`-${name}`)
    })
  await Promise.all([work("r1", 30), work("r2", 1), work("w1", 5), work("w2", 1), work("r3", 1)])
  expect(log.join(" ")).toBe("+r1 +r2 -r2 -r1 +w1 -w1 +w2 -w2 +r3 -r3")
})

it("lets a write past a long poll that waits for it", async () => {
  const inTurn = makeTurns()
  let written!: () => void
  const poll = inTurn(false, () => new Promise((resolve) => (written = () => resolve("seen"))))
  await inTurn(true, async () => written())
  expect(await poll).toBe("seen")
})
