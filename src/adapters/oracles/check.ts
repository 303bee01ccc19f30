import * as Effect from "effect/Effect"
import { type Failure, InvalidInput } from "../../kernel/model/failure.ts"
import { suggest } from "../../kernel/model/nearest.ts"
import type { Gap, OracleReport } from "../../kernel/model/oracle.ts"
import { NO_BYTES } from "../../kernel/model/raw.ts"
import { Masker, type Masking } from "../../kernel/services/masker.ts"
import type { OracleTargets } from "../../kernel/services/oracles.ts"
import type { Replayer } from "../../kernel/services/replayer.ts"
import type { Workspace } from "../../kernel/services/workspace.ts"
import type { Unit } from "../../kernel/settings/unit.ts"
import { Exact } from "./money.ts"
import { type Feeds, reconcile, type Reconciled } from "./reconcile.ts"

type Example = OracleReport["examples"][number]

/** A gap is masked as a response would be, under its field's name, so the adapter's own masking rules reach it. */
const maskGap = (masking: Masking, unit: Unit, { eventId, field, expected, actual }: Gap): Example => {
  const values = [expected, actual].map((value) => ({ [field]: value ?? null }))
  const body = Buffer.from(
    JSON.stringify([{ eventId }, ...values], (_, value) => (typeof value === "bigint" ? String(value) : value)),
  )
  const masked = masking.exchange(
    unit.name,
    { method: "GET", path: "/", headers: [], body: NO_BYTES },
    { response: { status: 200, headers: [["content-type", "application/json"]], body } },
    (text) => text,
  ).content.observed.response.body
  const members: Array<object> = masked.kind === "text" ? JSON.parse(masked.text) : []
  const [id, source, feed] = members.map((member) => Object.values(member)[0] as unknown)
  return {
    eventId: String(id),
    field: masking.text(field),
    expected: JSON.stringify(source ?? null),
    actual: JSON.stringify(feed ?? null),
  }
}

type Masked = Omit<OracleReport, "name" | "threshold">

const mask = (
  unit: Unit,
  { firstGaps, unavailable, whyUnverifiable, ...counts }: Reconciled,
): Effect.Effect<Masked, Failure, Masker> =>
  firstGaps.length === 0 && unavailable === undefined && whyUnverifiable === undefined
    ? Effect.succeed({ ...counts, examples: [] })
    : Effect.flatMap(Masker, (masker) => masker.forRecording(unit, [])).pipe(
        Effect.map((masking) => ({
          ...counts,
          examples: firstGaps.map((gap) => maskGap(masking, unit, gap)),
          ...(whyUnverifiable === undefined ? {} : { whyUnverifiable: masking.text(String(whyUnverifiable)) }),
          ...(unavailable === undefined ? {} : { unavailable: masking.text(unavailable) }),
        })),
        Effect.catchTag("MaskKeyUnavailable", "MaskingNotApproved", ({ detail }) =>
          Effect.succeed({ ...counts, examples: [], unavailable: `what it found cannot be masked: ${detail}` }),
        ),
      )

export const checkOracles = (
  unit: Unit,
  targets: OracleTargets,
): Effect.Effect<Array<OracleReport>, Failure, Workspace | Masker | Replayer> => {
  const declared = unit.adapterSettings.oracles ?? {}
  const feeds: Feeds = new Map()
  return Effect.forEach(new Set(unit.settings.oracles), (name) =>
    Effect.gen(function* () {
      if (!Object.hasOwn(declared, name)) {
        return yield* new InvalidInput({
          problem: `harness.config.ts has no ${JSON.stringify(name)} under adapters.${unit.adapter}.oracles.`,
          next: suggest(name, Object.keys(declared)),
        })
      }
      const settings = declared[name]!
      const found = yield* mask(unit, yield* reconcile(settings, targets, feeds))
      // Dividing doubles would put 99.999% a hair off 99,999 in 100,000.
      return { name, threshold: new Exact(settings.threshold).div(100).toNumber(), ...found }
    }),
  )
}
