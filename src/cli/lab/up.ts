import * as Effect from "effect/Effect"
import { workspaceLayer } from "../../adapters/config/workspace.ts"
import { putUp, SUPERVISOR } from "../../lab/runtime/stack/supervisor.ts"
import { command, type CommandError, type Outcome } from "../frame/command.ts"
import { orFailed, outcomeOf } from "./outcome.ts"
import { stackNamed, stackWord } from "./stack.ts"

const about = {
  summary: "Boot a lab and leave it running. One that is up stays as it is, unless it has failed or changed.",
  example: "harness lab up forex",
}

const ask = (name: string): Effect.Effect<Outcome, CommandError> =>
  Effect.gen(function* () {
    const again = [process.execPath, ...process.execArgv, process.argv[1]!, "lab", "up", name]
    return outcomeOf(name, yield* putUp(yield* stackNamed(name), again))
  }).pipe(orFailed(name), Effect.provide(workspaceLayer()))

export default command("up", about, { stack: stackWord }, ({ stack }) =>
  SUPERVISOR in process.env
    ? Effect.flatMap(
        Effect.promise(() => import("./supervise.ts")),
        ({ beSupervisor }) => beSupervisor(stack),
      )
    : ask(stack),
)
