import { Effect, type Layer } from "effect"
import { it } from "vitest"
import { WorkLedger } from "../../../../src/kernel/services/work-ledger.ts"

/** Makes an empty work-ledger. */
export type Fresh = () => Layer.Layer<WorkLedger, unknown> | Promise<Layer.Layer<WorkLedger, unknown>>

export const testsOf = (fresh: Fresh) => (name: string, body: (work: WorkLedger["Type"]) => Generator<never, void>) =>
  it(name, async () => {
    const program = Effect.flatMap(WorkLedger, (work) => Effect.gen(() => body(work)) as Effect.Effect<void>)
    await Effect.runPromise(Effect.provide(program, await fresh()))
  })

/** Every entry of a short log. */
export const entriesOf = (work: Pick<WorkLedger["Type"], "read">) =>
  Effect.map(work.read({ after: 0, through: 1000 }), ({ entries }) => entries.map(({ body }) => JSON.parse(body)))
