import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { type Failure, WorkLedgerUnavailable } from "../model/failure.ts"
import type { Report } from "../model/report.ts"
import type { Services } from "../services/all.ts"
import { type Receipt, WorkLedger } from "../services/work-ledger.ts"
import { Workspace } from "../services/workspace.ts"
import { checkApart } from "../settings/apart.ts"
import type { Unit } from "../settings/unit.ts"
import { watchCandidate } from "./candidate-watch.ts"
import { examine, type VerifyOptions } from "./examine.ts"
import { verdictRow } from "./verdict-row.ts"

export type { VerifyOptions }

export interface Verified extends Report {
  readonly receipt: Receipt
}

/** Gives a unit's verdict, with its bundle written and its row in the work-ledger. */
export const verify = (unit: Unit, options: VerifyOptions = {}): Effect.Effect<Verified, Failure, Services> =>
  Effect.gen(function* () {
    yield* checkApart(unit)
    const workspace = yield* Workspace
    const workLedger = yield* WorkLedger
    const startedAt = yield* Clock.currentTimeMillis
    const hasChanged = yield* watchCandidate(unit)
    const report = yield* Effect.scoped(examine(unit, options))
    const { policy } = report.basis
    const candidateChanged = yield* hasChanged(report.verdict)
    const row = verdictRow(unit, report, { candidateChanged, durationMs: (yield* Clock.currentTimeMillis) - startedAt })
    const receipt = yield* Effect.gen(function* () {
      if (options.threshold !== undefined) {
        const override = { declared: policy.declaredThreshold, used: policy.threshold, author: yield* workspace.author }
        yield* workLedger.append({ type: "threshold-override", adapter: unit.adapter, unit: unit.name, ...override })
      }
      return yield* workLedger.append({ type: "verdict", ...row })
    }).pipe(
      Effect.mapError(
        ({ detail }) =>
          new WorkLedgerUnavailable({
            detail: `${detail}\nThere is no verdict without its row. The bundle is kept at ${row.evidenceBundleUrl}.`,
          }),
      ),
    )
    return { ...report, receipt }
  }).pipe(Effect.withSpan("verify", { attributes: { adapter: unit.adapter, unit: unit.name } }))
