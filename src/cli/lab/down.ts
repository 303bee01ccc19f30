import * as Effect from "effect/Effect"
import { workspaceLayer } from "../../adapters/config/workspace.ts"
import { takeDown } from "../../lab/runtime/stack/supervisor.ts"
import { command } from "../frame/command.ts"
import { down } from "./outcome.ts"
import { stackWord } from "./stack.ts"

const about = { summary: "Stop a lab and everything in it.", example: "harness lab down forex" }

export default command("down", about, { stack: stackWord }, ({ stack }) =>
  takeDown(stack).pipe(Effect.as(down(stack)), Effect.provide(workspaceLayer())),
)
