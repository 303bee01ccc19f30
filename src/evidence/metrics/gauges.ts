import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { WorkLedgerUnavailable } from "../../kernel/model/failure.ts"
import { WorkLedger } from "../../kernel/services/work-ledger.ts"
import { type AdapterView, ratio } from "./adapter-view.ts"
import type { Checkout } from "./current.ts"
import { programView, type ProgramView, WINDOW_DAYS } from "./program.ts"
import { gaugesText, type Sample } from "./prometheus.ts"
import type { OracleView } from "./reconciliation.ts"

const LATELY = `in the last ${WINDOW_DAYS} days`

const by = (label: string, values: Readonly<Record<string, number | null>>): Array<Sample> =>
  Object.entries(values).map(([key, value]) => [{ [label]: key }, value])

/** Labels are names from the configuration and closed lists. An oracle's source may be a path, so it is left out. */
export const metricsText = ({ adapters, labBoots }: ProgramView): string => {
  const within = (samples: (view: AdapterView) => ReadonlyArray<Sample>): Array<Sample> =>
    adapters.flatMap((view) =>
      samples(view).map(([labels, value]): Sample => [{ adapter: view.adapter, ...labels }, value]),
    )
  const each = (value: (view: AdapterView) => number | null): Array<Sample> => within((view) => [[{}, value(view)]])
  const eachOracle = (value: (oracle: OracleView) => number): Array<Sample> =>
    within((view) => (view.reconciliation?.oracles ?? []).map((oracle) => [{ oracle: oracle.name }, value(oracle)]))
  const reasons = within(({ unverifiableByReason }) =>
    Object.entries(unverifiableByReason).map(([reason, { rate }]) => [{ reason }, rate]),
  )
  const durations = within(({ verifyDurationMs: ms }) =>
    ms === null ? [] : by("percentile", { p50: ms.p50 / 1000, p99: ms.p99 / 1000 }),
  )
  const boots = labBoots.flatMap(({ stack, ready, failed }): Array<Sample> => [
    [{ stack, result: "ready" }, ready],
    [{ stack, result: "failed" }, failed],
  ])
  const bootRates = labBoots.map(({ stack, ready, failed }): Sample => [{ stack }, ratio(ready, ready + failed)])
  return gaugesText("harness", [
    ["capabilities", "Declared capabilities, by state.", within((view) => by("state", view.coverage.states))],
    ["coverage_ratio", "Share of capabilities whose PARITY still stands.", each((view) => view.coverage.rate)],
    ["complete", "Whether all are covered and reconciliation has met its target.", each((view) => +view.complete)],
    ["verdicts", `Verdicts ${LATELY}.`, within((view) => by("verdict", view.verdicts))],
    ["divergence_ratio", `Share of runs that were DIVERGED ${LATELY}.`, each((view) => view.divergenceRate)],
    ["self_check_pass_ratio", `Share of self-checks that passed ${LATELY}.`, each((view) => view.selfCheck.rate)],
    ["unverifiable_ratio", `Share of runs that were UNVERIFIABLE ${LATELY}, by reason.`, reasons],
    ["verify_duration_seconds", `Wall-clock time of a verify ${LATELY}.`, durations],
    ["fixture_age_seconds", "Age of the oldest fixture set in use.", each((view) => view.oldestFixtureAgeSeconds)],
    ["lab_boots", `Boots ${LATELY}.`, boots],
    ["lab_boot_success_ratio", `Share of boots that became ready ${LATELY}.`, bootRates],
    [
      "rule_changes",
      "Normalization rules ever added or retired.",
      within(({ rules }) => by("action", { add: rules.added, retire: rules.retired })),
    ],
    [
      "rule_growth",
      `Normalization rules added, less those retired, ${LATELY}.`,
      each(({ rules }) => rules.addedInWindow - rules.retiredInWindow),
    ],
    ["reconciliation_samples", "Events in an oracle's latest sample.", eachOracle((oracle) => oracle.samples)],
    ["reconciliation_gaps", "Gaps in that sample.", eachOracle((oracle) => oracle.gaps)],
    ["reconciliation_lower_bound_ratio", "Its one-sided 95% bound.", eachOracle((oracle) => oracle.lowerBound)],
    [
      "reconciliation_samples_needed",
      "Further clean samples that 99.999% needs.",
      eachOracle((oracle) => oracle.cleanSamplesNeeded),
    ],
  ])
}

/** What a server of `workLedger` renders on each scrape. One that cannot be computed fails, and so never reads as zero. */
export const metricsOf = (
  workLedger: WorkLedger["Type"],
): Effect.Effect<Effect.Effect<string, WorkLedgerUnavailable>, never, Checkout> =>
  Effect.flatMap(Effect.context<Checkout>(), (context) =>
    programView().pipe(
      Effect.provide(Context.add(context, WorkLedger, workLedger)),
      Effect.mapBoth({
        onSuccess: metricsText,
        onFailure: (error) =>
          error._tag === "WorkLedgerUnavailable" ? error : new WorkLedgerUnavailable({ detail: error.message }),
      }),
      // Scrapes share one computation, which the first of them must not cancel by hanging up.
      Effect.uninterruptible,
      Effect.cachedWithTTL("5 seconds"),
    ),
  )
