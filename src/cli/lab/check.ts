import * as Effect from "effect/Effect"
import { command } from "../frame/command.ts"
import { stackWord } from "./stack.ts"

const about = {
  summary: "Rebuild a lab from nothing and self-replay its sets, to tell a rotted recipe from changed behaviour.",
  example: "harness lab check forex",
}

export default command("check", about, { stack: stackWord }, ({ stack }) =>
  Effect.flatMap(
    Effect.promise(() => import("./checkup.ts")),
    ({ checkup }) => checkup(stack),
  ),
)
