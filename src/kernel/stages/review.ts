import * as Effect from "effect/Effect"
import type { Failure } from "../model/failure.ts"
import type { Obstacle } from "../model/reason.ts"
import type { Rule } from "../model/rule.ts"
import { isUnverifiable, NoFixtures, obstacleOf } from "../model/unverifiable.ts"
import { targetsOf } from "../replay/targets.ts"
import type { Services } from "../services/all.ts"
import { checkReason } from "../services/normalization-ledger.ts"
import type { Unit } from "../settings/unit.ts"
import { type Learned, learnNoise } from "./learn.ts"
import { acceptRules } from "./normalize.ts"
import { selfcheck } from "./selfcheck.ts"

/** One unit's self-check, with what was learned from it. */
export interface Review extends Learned {
  readonly unit: string
  readonly fixtures: number
  /** After any rules were added. Undefined when legacy agrees with its recording. */
  readonly obstacle: Obstacle | undefined
  readonly added: ReadonlyArray<Rule>
}

const NOTHING = { noise: [], remaining: [], added: [] }

const review = (unit: Unit, acceptReason: string | undefined): Effect.Effect<Review, Failure, Services> =>
  Effect.gen(function* () {
    const targets = yield* targetsOf(unit)
    const first = yield* selfcheck(unit, targets)
    const checked = { unit: unit.name, fixtures: first.set.count, obstacle: first.obstacle, ...NOTHING }
    if (first.obstacle?.reason !== "SELF_CHECK_FAILED") return checked
    const learned = yield* learnNoise(unit, first, targets)
    if (acceptReason === undefined || learned.noise.length === 0) return { ...checked, ...learned }
    const checkedAgainst = Object.keys(first.set.classes)
    const added = yield* acceptRules(
      unit.adapter,
      learned.noise.map(({ proposal }) => ({ ...proposal, checkedAgainst })),
      acceptReason,
    )
    const { obstacle, findings } = yield* selfcheck(unit, targets)
    return { ...checked, noise: learned.noise, remaining: findings.selfCheck.noise, added, obstacle }
  }).pipe(
    Effect.scoped,
    Effect.catchIf(isUnverifiable, (error) =>
      Effect.succeed({ unit: unit.name, fixtures: 0, obstacle: obstacleOf(error), ...NOTHING }),
    ),
  )

/**
 * Self-checks each unit and learns its noise. Rules are added only when a reason is given. Among several units, one
 * that has not been recorded yet is passed over.
 */
export const reviewNoise = (
  units: ReadonlyArray<Unit>,
  acceptReason?: string,
): Effect.Effect<Array<Review>, NoFixtures | Failure, Services> =>
  Effect.gen(function* () {
    if (acceptReason !== undefined) yield* checkReason(acceptReason)
    if (units.length === 0) return yield* new NoFixtures({ detail: "The adapter has no units." })
    const reviews = yield* Effect.forEach(units, (unit) => review(unit, acceptReason))
    const recorded = reviews.filter(({ obstacle }) => obstacle?.reason !== "NO_FIXTURES")
    if (recorded.length === 0) return reviews
    for (const { unit } of reviews.filter((each) => !recorded.includes(each)))
      yield* Effect.log(`${unit} has no fixtures yet.`)
    return recorded
  })
