import * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import { workspaceLayer } from "../../adapters/config/workspace.ts"
import { InvalidInput } from "../../kernel/model/failure.ts"
import { takeDown } from "../../lab/runtime/stack/supervisor.ts"
import { command, optionalFlag } from "../frame/command.ts"
import { down } from "./outcome.ts"
import { stackWord } from "./stack.ts"

const about = { summary: "Stop a lab and everything in it.", example: "harness lab down forex" }

const options = {
  stack: stackWord,
  purge: Options.boolean("purge").pipe(Options.withDescription("Also destroy one fixture set recorded on the lab.")),
  confirm: optionalFlag("confirm", "The id of the set that --purge destroys."),
}

export default command("down", about, options, ({ stack, purge, confirm }) => {
  if (purge !== (confirm !== undefined)) {
    return new InvalidInput({
      problem: "A fixture set is evidence: destroying one takes both --purge and --confirm <fixture-set-id>.",
      next: "`harness fixtures list` shows the ids. Nothing was stopped or destroyed.",
    })
  }
  return confirm === undefined
    ? takeDown(stack).pipe(Effect.as(down(stack)), Effect.provide(workspaceLayer()))
    : Effect.flatMap(
        Effect.promise(() => import("./purge.ts")),
        ({ downAndPurge }) => downAndPurge(stack, confirm),
      )
})
