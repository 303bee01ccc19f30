import * as Effect from "effect/Effect"
import { workspaceLayer } from "../../adapters/config/workspace.ts"
import { engineOf } from "../../lab/runtime/stack/instance.ts"
import { command } from "../frame/command.ts"
import { orFailed } from "./outcome.ts"
import { stackNamed, stackWord } from "./stack.ts"

const about = {
  summary: "Download what a lab's manifest pins, and check each hash. Booting downloads nothing.",
  example: "harness lab build forex",
}

export default command("build", about, { stack: stackWord }, ({ stack: name }) =>
  Effect.gen(function* () {
    const stack = yield* stackNamed(name)
    yield* engineOf(stack).build
    return {
      json: { stack: name, status: "BUILT", digest: stack.digest },
      text: `BUILT ${name}\nBoot it with \`harness lab up ${name}\`.`,
    }
  }).pipe(orFailed(name), Effect.provide(workspaceLayer())),
)
