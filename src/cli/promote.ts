import * as Effect from "effect/Effect"
import { Workspace } from "../kernel/services/workspace.ts"
import { findUnit } from "../kernel/settings/unit.ts"
import { promote, type PromoteOutcome } from "../kernel/stages/promote.ts"
import { adapterWord, command, type Outcome, unitWord } from "./frame/command.ts"
import { liveLayer } from "./services.ts"

const outcomeOf = (outcome: PromoteOutcome): Outcome => {
  const { type, ...details } = outcome
  const json = { promoted: type === "promotion", ...details }
  const name = `${outcome.adapter}/${outcome.unit}`
  return outcome.type === "promotion"
    ? { json, text: `✓ ${name} is promoted on ${outcome.verdictId}.\nNext: \`harness report\`.` }
    : { json, text: `✗ ${name} is not promoted (${outcome.reason}). ${outcome.problem}\n${outcome.next}`, exitCode: 1 }
}

export default command(
  "promote",
  {
    summary: "Promote a unit whose current verdict is PARITY. Exits 1 if the gate refuses; there is no override.",
    example: "harness promote shop checkout",
  },
  { adapter: adapterWord, unit: unitWord },
  ({ adapter, unit }) =>
    Effect.flatMap(Workspace, ({ settings }) => findUnit(settings, adapter, unit)).pipe(
      Effect.flatMap(promote),
      Effect.map(outcomeOf),
      Effect.provide(liveLayer()),
    ),
)
