import * as Effect from "effect/Effect"
import { asSetId } from "../../evidence/fixtures/reader.ts"
import { inventory } from "../../evidence/retention/inventory.ts"
import { purgeSet } from "../../evidence/retention/purge.ts"
import { InvalidInput } from "../../kernel/model/failure.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { takeDown } from "../../lab/runtime/stack/supervisor.ts"
import type { CommandError, Outcome } from "../frame/command.ts"
import { liveLayer } from "../services.ts"

export const downAndPurge = (stack: string, id: string): Effect.Effect<Outcome, CommandError> =>
  Effect.gen(function* () {
    const { adapters } = (yield* Workspace).settings
    const set = (yield* inventory).find((holding) => holding.id === asSetId(id))
    if (set === undefined || adapters[set.adapter]?.legacy.lab !== stack) {
      return yield* new InvalidInput({
        problem: `${JSON.stringify(id)} is no fixture set of the lab ${stack}. Nothing was stopped or destroyed.`,
        next: "`harness fixtures list` shows the ids.",
      })
    }
    yield* takeDown(stack)
    const { adapter, unit } = yield* purgeSet(id)
    return {
      json: { stack, status: "DOWN", purged: set.id },
      text: `DOWN ${stack}, and ${set.id} is purged\nRecord again with \`harness record ${adapter} ${unit}\`.`,
    }
  }).pipe(Effect.provide(liveLayer()))
