import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import type { Case } from "../../evidence/ci/junit.ts"
import { terminalSummary } from "../../evidence/render/terminal.ts"
import type { Failure } from "../../kernel/model/failure.ts"
import { type Verdict, verdictJson } from "../../kernel/model/verdict.ts"
import type { Services } from "../../kernel/services/all.ts"
import type { Unit } from "../../kernel/settings/unit.ts"
import { type Verified, verify } from "../../kernel/stages/verify.ts"
import type { Given } from "./options.ts"

// What only some runs need is imported on use, so that a plain verify starts no slower for it.

export interface Told {
  readonly verdict: Verdict
  readonly json: string
  readonly text: string
}

const showProgress = (done: number, total: number): void =>
  void process.stderr.write(done < total ? `\rReplayed ${done} of ${total} fixtures` : "\r\x1b[K")

/** Writes all that does not belong on stdout, and gives the rest. */
const tell = (report: Verified, ci: boolean): Effect.Effect<Told, never, Services> =>
  Effect.gen(function* () {
    const { verdict } = report
    const underActions = process.env["GITHUB_ACTIONS"] === "true"
    const actions = underActions ? yield* Effect.promise(() => import("./actions.ts")) : undefined
    if (actions !== undefined) yield* actions.tellActions(report)
    const lines = terminalSummary(report).split("\n")
    if (verdict.verdict !== "PARITY") {
      const { triageLines, advisoryLines } = yield* Effect.promise(() => import("./aftermath.ts"))
      const triage = triageLines(report)
      lines.splice(-1, 0, ...triage.map((line) => `  ${line}`))
      for (const text of [...(ci ? triage : []), ...(yield* advisoryLines(report))]) yield* Effect.log(text)
    }
    return { verdict, json: verdictJson(verdict), text: lines.join("\n") }
  })

/** One after another, since units share their targets. `skipped` appear only in the JUnit file. */
export const verifyUnits = (
  units: ReadonlyArray<Unit>,
  given: Given,
  skipped: ReadonlyArray<Unit> = [],
): Effect.Effect<Array<Told>, Failure, Services> =>
  Effect.gen(function* () {
    const { junit, ci } = given
    const onProgress = process.stderr.isTTY && !ci ? showProgress : undefined
    const cases = [...units, ...skipped].map(({ adapter, name }, at): Case => ({
      adapter,
      unit: name,
      skipped: at >= units.length,
    }))
    const save =
      junit === undefined
        ? Effect.void
        : Effect.flatMap(
            Effect.promise(() => import("./junit.ts")),
            ({ writeJunit }) => writeJunit(junit, cases),
          )
    // A bad path is refused before anything is sent, and a run that stops leaves no earlier pass in the file.
    yield* save
    return yield* Effect.forEach(units, (unit, at) =>
      Effect.gen(function* () {
        const [took, report] = yield* Effect.timed(verify(unit, { ...given, onProgress }))
        cases[at] = { ...cases[at]!, report, seconds: Duration.toSeconds(took) }
        yield* save
        return yield* tell(report, ci)
      }),
    )
  })
