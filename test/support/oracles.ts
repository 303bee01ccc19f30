import { Effect, Layer } from "effect"
import fs from "node:fs"
import path from "node:path"
import { OraclesLive } from "../../src/adapters/oracles/oracles.ts"
import { Lab } from "../../src/kernel/services/lab.ts"
import { Oracles } from "../../src/kernel/services/oracles.ts"
import { maskerMemory } from "../../src/lab/masking/memory.ts"
import { ReplayerHttp } from "../../src/lab/replay/replayer.ts"
import { labMemory } from "../../src/lab/runtime/memory.ts"
import { scratchFolder } from "./project.ts"
import { settingsWith, unitOf, workspaceAt } from "./settings.ts"

/** A charge of 10.00 EUR whose order and reference follow from its id. */
export const event = (id: number, more: object = {}) => ({
  id,
  type: "CAPTURE",
  occurredAt: `2027-01-${String(id).padStart(2, "0")}T12:00:00Z`,
  orderId: id,
  merchantId: "m",
  reference: `ch-${id}`,
  amount: "10.00",
  currency: "EUR",
  ...more,
})

export const listed = (...records: object[]) => ({ read: () => records })

export function csvFile(content: string | Buffer, more: object = {}) {
  const csv = path.join(scratchFolder(), "source.csv")
  fs.writeFileSync(csv, content)
  return { csv, name: "the file", ...more }
}

/** Runs a unit that has all of `oracles`. */
export function checkAll(oracles: object, { adapter = {}, unit = {}, layer = OraclesLive } = {}) {
  const settings = settingsWith({ unit: { oracles: Object.keys(oracles), ...unit }, adapter: { oracles, ...adapter } })
  const subject = unitOf(settings)
  return Effect.gen(function* () {
    const lab = yield* Lab
    const candidate = yield* lab.acquire(subject, "candidate")
    const legacy = subject.adapterSettings.retired ? undefined : yield* lab.acquire(subject, "legacy")
    return yield* (yield* Oracles).check(subject, { legacy, candidate })
  }).pipe(
    Effect.scoped,
    Effect.provide(
      layer.pipe(
        Layer.provideMerge(Layer.mergeAll(labMemory(), maskerMemory(), ReplayerHttp)),
        Layer.provide(workspaceAt(scratchFolder(), settings)),
      ),
    ),
    Effect.runPromise,
  )
}

export const check = async (oracle: object, options = {}) => (await checkAll({ books: oracle }, options))[0]!

/** Each example as `eventId field expected actual`. */
export const gapsOf = (report: Awaited<ReturnType<typeof check>>) =>
  report.examples.map((example) => Object.values(example).join(" "))
