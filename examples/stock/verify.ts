import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { exitCodeOf, findUnit, liveLayer, verify, WorkLedger, Workspace } from "parity-harness"

/** The real work-ledger, which also announces each verdict once it is durable. */
const Announcing = Layer.effect(
  WorkLedger,
  Effect.map(WorkLedger, (real) => ({
    ...real,
    append: (event) =>
      Effect.tap(real.append(event), () =>
        event.type === "verdict" ? Console.log(`${event.unit} is ${event.verdict}`) : Effect.void,
      ),
  })),
)

const { verdict } = await Workspace.pipe(
  Effect.flatMap(({ settings }) => findUnit(settings, "stock", "reservations")),
  Effect.flatMap((unit) => verify(unit)),
  Effect.provide(Layer.provideMerge(Announcing, liveLayer())),
  Effect.runPromise,
)
process.exitCode = exitCodeOf(verdict)
