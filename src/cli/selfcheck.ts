import * as Args from "@effect/cli/Args"
import * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import { InvalidInput } from "../kernel/model/failure.ts"
import type { NoisyField } from "../kernel/model/findings.ts"
import { remedyOf } from "../kernel/model/reason.ts"
import { plural } from "../kernel/model/text.ts"
import { ABSENT, exitCodeOf } from "../kernel/model/verdict.ts"
import { ruleCommand, ruleFlags } from "../kernel/rules/command.ts"
import { Workspace } from "../kernel/services/workspace.ts"
import { findAdapter, unitsOf } from "../kernel/settings/unit.ts"
import { reviewNoise, type Review } from "../kernel/stages/review.ts"
import { adapterWord, command, optionalFlag, type Outcome, unitWord } from "./frame/command.ts"
import { liveLayer, unitNamed } from "./services.ts"

const options = {
  adapter: adapterWord,
  unit: unitWord.pipe(Args.withDefault(undefined)),
  accept: Options.boolean("accept").pipe(
    Options.withDescription("Add every proposed rule to the normalization ledger."),
  ),
  reason: optionalFlag("reason", "With --accept: why these differences do not count."),
}

const clipped = (json: string = ABSENT): string => (json.length > 48 ? `${json.slice(0, 47)}…` : json)

const noiseLine = ({ field, route, rate, example }: NoisyField): string =>
  field.startsWith("request.")
    ? `  ${field} quotes an id from an earlier response:`
    : `  ${field}${route === undefined ? "" : ` of ${route}`} differs in ${Number((rate * 100).toPrecision(3))}% of fixtures: ${clipped(example.legacy)} → ${clipped(example.candidate)}`

const unitLines = (adapter: string, { unit, fixtures, obstacle, noise, remaining, added }: Review): Array<string> => [
  ...added.map((rule) => `Added ${rule.id}: ${rule.field} ${ruleFlags(rule)}`),
  obstacle === undefined
    ? `✓ ${adapter}/${unit} — self-check passed (${plural(fixtures, "fixture")})`
    : `⚠ ${adapter}/${unit} — ${obstacle.reason}: ${obstacle.detail}`,
  ...(added.length > 0
    ? []
    : noise.flatMap((field) => [noiseLine(field), `    ${ruleCommand(adapter, field.proposal)}`])),
  ...(remaining.length === 0
    ? []
    : ["  No rule should hide these. Legacy has changed since the recording, or needs a reset hook:"]),
  ...remaining.map(noiseLine),
]

const nextStep = (adapter: string, reviews: ReadonlyArray<Review>): string => {
  const failed = reviews.find(({ obstacle }) => obstacle !== undefined)
  if (failed === undefined) return `harness verify ${adapter} ${reviews[0]!.unit}`
  if (failed.noise.length > 0 && failed.added.length === 0)
    return `run the commands you agree with, or add them all: harness selfcheck ${adapter} ${failed.unit} --accept --reason TEXT`
  return failed.remaining.length > 0 ? `harness record ${adapter} ${failed.unit}` : remedyOf(failed.obstacle!)
}

const outcomeOf = (adapter: string, reviews: ReadonlyArray<Review>): Outcome => {
  const codes = reviews.map(({ obstacle }) =>
    obstacle === undefined ? 0 : exitCodeOf({ verdict: "UNVERIFIABLE", unverifiableReason: obstacle.reason }),
  )
  const units = reviews.map(({ obstacle, noise, added, ...rest }) => ({
    ...rest,
    passed: obstacle === undefined,
    unverifiableReason: obstacle?.reason ?? null,
    detail: obstacle?.detail,
    noise: noise.map((field) => ({ ...field, command: ruleCommand(adapter, field.proposal) })),
    added: added.map(({ id }) => id),
  }))
  const text = [...reviews.flatMap((review) => unitLines(adapter, review)), `Next: ${nextStep(adapter, reviews)}`].join(
    "\n",
  )
  return { json: { adapter, passed: codes.every((code) => code === 0), units }, text, exitCode: Math.max(...codes) }
}

export default command(
  "selfcheck",
  {
    summary: "Compares legacy with its own recording, and proposes the narrowest rule for each noisy field.",
    example: 'harness selfcheck shop --accept --reason "clock and generated ids"',
  },
  options,
  ({ adapter, unit, accept, reason }) =>
    Effect.gen(function* () {
      if (accept !== (reason !== undefined)) {
        return yield* new InvalidInput({
          problem: "--accept and --reason go together.",
          next: "See `harness selfcheck --help`.",
        })
      }
      const units =
        unit === undefined
          ? unitsOf(adapter, yield* findAdapter((yield* Workspace).settings, adapter))
          : [yield* unitNamed({ adapter, unit })]
      return outcomeOf(adapter, yield* reviewNoise(units, reason))
    }).pipe(Effect.provide(liveLayer())),
)
