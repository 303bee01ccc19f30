import * as Effect from "effect/Effect"
import { type Obstacle, remedyOf } from "../../kernel/model/reason.ts"
import { plural } from "../../kernel/model/text.ts"
import { obstacleOf } from "../../kernel/model/unverifiable.ts"
import { exitCodeOf } from "../../kernel/model/verdict.ts"
import { checkLab, type UnitCheck } from "../../lab/runtime/check.ts"
import type { CommandError, Outcome } from "../frame/command.ts"
import { liveLayer } from "../services.ts"

const unitLine = ({ adapter, unit, fixtures, obstacle }: UnitCheck): string =>
  obstacle === undefined
    ? `  ✓ ${adapter}/${unit} — agrees with ${plural(fixtures, "fixture")}`
    : `  ⚠ ${adapter}/${unit} — ${obstacle.reason}: ${obstacle.detail}`

const outcome = (
  stack: string,
  status: string,
  units: ReadonlyArray<UnitCheck>,
  obstacle: Obstacle | undefined,
  [headline, next]: readonly [string, string],
): Outcome => ({
  json: { stack, status, unverifiableReason: obstacle?.reason ?? null, detail: obstacle?.detail ?? null, units },
  text: [`${status} ${stack}: ${headline}`, ...units.map(unitLine), next].join("\n"),
  exitCode: obstacle === undefined ? 0 : exitCodeOf({ verdict: "UNVERIFIABLE", unverifiableReason: obstacle.reason }),
})

const replayed = (stack: string, units: ReadonlyArray<UnitCheck>): Outcome => {
  const changed = units.find(({ obstacle }) => obstacle?.reason === "SELF_CHECK_FAILED")
  if (changed !== undefined) {
    return outcome(stack, "BEHAVIOUR_CHANGED", units, changed.obstacle, [
      "it rebuilds and boots, but no longer does what was recorded.",
      `\`harness selfcheck ${changed.adapter} ${changed.unit}\` shows the fields.`,
    ])
  }
  // A unit that nobody has recorded yet says nothing against the lab.
  const blocked = units.find(({ obstacle }) => obstacle !== undefined && obstacle.reason !== "NO_FIXTURES")?.obstacle
  return blocked === undefined
    ? outcome(stack, "HEALTHY", units, undefined, ["it rebuilds and boots.", "Check it again next week."])
    : outcome(stack, "UNVERIFIABLE", units, blocked, ["it boots, but a set could not be replayed.", remedyOf(blocked)])
}

export const checkup = (stack: string): Effect.Effect<Outcome, CommandError> =>
  checkLab(stack).pipe(
    Effect.map((units) => replayed(stack, units)),
    Effect.catchTag("LabBootFailed", (error) =>
      Effect.succeed(
        outcome(stack, "RECIPE_ROTTED", [], obstacleOf(error), [
          error.detail,
          `Its fixtures stay valid, and so does its last build. ${remedyOf(obstacleOf(error))}`,
        ]),
      ),
    ),
    Effect.provide(liveLayer()),
  )
