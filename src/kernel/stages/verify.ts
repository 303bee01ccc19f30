import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { randomBytes } from "node:crypto"
import { decide } from "../judge/decide.ts"
import { makeJudge } from "../judge/judge.ts"
import type { Basis } from "../model/basis.ts"
import { type Failure, WorkLedgerUnavailable } from "../model/failure.ts"
import { hashOfJson } from "../model/hash.ts"
import type { Report } from "../model/report.ts"
import { isUnverifiable, LabBootFailed, obstacleOf, type Unverifiable } from "../model/unverifiable.ts"
import { HARNESS_VERSION } from "../model/version.ts"
import { isOrdered, isWatched } from "../replay/replay.ts"
import { type Targets, targetsOf } from "../replay/targets.ts"
import type { Services } from "../services/all.ts"
import { Evidence } from "../services/evidence.ts"
import { FixtureStore } from "../services/fixture-store.ts"
import { NormalizationLedger } from "../services/normalization-ledger.ts"
import { Oracles } from "../services/oracles.ts"
import type { ReplayJob } from "../services/runner.ts"
import { type Receipt, WorkLedger } from "../services/work-ledger.ts"
import { Workspace } from "../services/workspace.ts"
import { configHashOf, type Unit } from "../settings/unit.ts"
import { collect, type OnProgress } from "./collect.ts"
import { checkFresh, checkJobsCaptured, claimOf, policyOf } from "./inputs.ts"
import { verdictRow } from "./verdict-row.ts"

export interface VerifyOptions {
  /** A fixture set's id. The unit's newest when left out. */
  readonly fixtures?: string | undefined
  /** A version of the normalization ledger. Its newest when left out. */
  readonly rules?: number | undefined
  /** A percentage, in place of the adapter's. */
  readonly threshold?: number | undefined
  /** The folder in which the bundle's folder is made. */
  readonly out?: string | undefined
  readonly onProgress?: OnProgress | undefined
}

export interface Verified extends Report {
  readonly receipt: Receipt
}

const newVerdictId = (now: number): string =>
  `v-${new Date(now).toISOString().replace(/[-:.]/g, "")}-${randomBytes(3).toString("hex")}`

/** All that is checked before anything is sent. For a retired legacy it gives the self-check to cite. */
const preflight = (job: ReplayJob): Effect.Effect<Pick<Basis, "citedSelfCheck">, Unverifiable | Failure, Services> =>
  Effect.gen(function* () {
    const { unit, set } = job
    yield* checkFresh(unit, set)
    yield* checkJobsCaptured(unit, set, isWatched(unit))
    if (job.sides.includes("legacy")) return {}
    const citedSelfCheck = yield* (yield* Evidence).findSelfCheck(claimOf(set, job))
    if (citedSelfCheck !== undefined) return { citedSelfCheck }
    return yield* new LabBootFailed({
      detail: `Legacy is retired, and no trusted key has signed a self-check of ${set.id} under rule-set version ${job.ruleSet.version}.`,
      remedy:
        "Verify with the set and rules that were self-checked (--fixtures, --rules), or bring legacy back for one `harness selfcheck`.",
    })
  })

const consultOracles = (
  unit: Unit,
  targets: Targets,
): Effect.Effect<Basis["oracles"], Unverifiable | Failure, Oracles> =>
  Effect.gen(function* () {
    if (!unit.settings.oracles?.length) return []
    const legacy = unit.adapterSettings.retired ? undefined : yield* targets.get("legacy")
    return yield* (yield* Oracles).check(unit, { legacy, candidate: yield* targets.get("candidate") })
  }).pipe(Effect.withSpan("oracles"))

/** Replays and judges, and leaves a signed bundle. Whatever stands in the way becomes an UNVERIFIABLE verdict. */
const examine = (unit: Unit, options: VerifyOptions): Effect.Effect<Report, Failure, Services> =>
  Effect.gen(function* () {
    const evidence = yield* Evidence
    const inputs = {
      ruleSet: yield* (yield* NormalizationLedger).rules(unit.adapter, options.rules),
      policy: policyOf(unit, options.threshold),
      candidateHash: yield* (yield* Workspace).candidateHash(unit),
    }
    const found = yield* (yield* FixtureStore).find(unit.adapter, unit.name, options.fixtures).pipe(
      Effect.map(Either.right),
      Effect.catchTag("NoFixtures", "FixtureCorrupt", "FixtureErased", (error) => Effect.succeed(Either.left(error))),
    )
    const sides = unit.adapterSettings.retired ? (["candidate"] as const) : (["legacy", "candidate"] as const)
    const planned = Either.map(found, (set): ReplayJob => ({ ...inputs, unit, set, sides, from: 0 }))
    const job = Either.getOrUndefined(planned)
    let basis: Basis = {
      adapter: unit.adapter,
      unit: unit.name,
      ...inputs,
      set: job?.set,
      configHash: configHashOf(unit),
      oracles: [],
    }

    const verdictId = newVerdictId(yield* Clock.currentTimeMillis)
    const isResumable = job !== undefined && !isOrdered(job) && job.set.segments.length > 1
    const bundle = yield* evidence.begin({
      verdictId,
      out: options.out,
      resumeKey: isResumable ? hashOfJson([basis, HARNESS_VERSION]) : undefined,
    })
    const targets = yield* targetsOf(unit)
    const judge = makeJudge(basis)
    yield* Effect.gen(function* () {
      const work = yield* planned
      basis = { ...basis, ...(yield* preflight(work)) }
      yield* collect(work, targets, judge, bundle, options.onProgress)
      // A candidate that is down is in its answers already, where it ranks below the self-check.
      basis = {
        ...basis,
        oracles: yield* Effect.catchTag(consultOracles(unit, targets), "CandidateUnreachable", (error) =>
          judge.findings().obstacle ? Effect.succeed([]) : error,
        ),
      }
    }).pipe(
      Effect.catchIf(isUnverifiable, (error) =>
        Effect.sync(() => void (basis = { ...basis, obstacle: obstacleOf(error) })),
      ),
    )

    const findings = judge.findings()
    const { decision, obstacle } = decide(basis, findings)
    const failing = [findings.smallest, findings.critical].find(
      (diff) =>
        diff !== undefined &&
        diff.fixtureId === decision.counterexample?.fixtureId &&
        diff.differences[0]!.field === decision.counterexample.field,
    )
    const minimized =
      job &&
      failing &&
      (yield* (yield* Effect.promise(() => import("./minimize/minimize.ts"))).minimize(job, targets, failing))
    const generatedAt = new Date(yield* Clock.currentTimeMillis).toISOString()
    const verdict = {
      ...decision,
      verdictId,
      evidenceBundle: bundle.location,
      harnessVersion: HARNESS_VERSION,
      generatedAt,
    }
    const lab = { legacy: targets.started.legacy?.manifest, candidate: targets.started.candidate?.manifest }
    const report: Report = { verdict, basis, findings, obstacle, minimized, lab }
    if (job && decision.selfCheckPassed && findings.selfCheck.compared === job.set.count)
      yield* evidence.attestSelfCheck(claimOf(job.set, job))
    yield* Effect.withSpan(Effect.uninterruptible(bundle.finish(report)), "bundle")
    return report
  }).pipe(Effect.scoped)

/** Gives a unit's verdict, with its bundle written and its row in the work-ledger. */
export const verify = (unit: Unit, options: VerifyOptions = {}): Effect.Effect<Verified, Failure, Services> =>
  Effect.gen(function* () {
    const workspace = yield* Workspace
    const workLedger = yield* WorkLedger
    const startedAt = yield* Clock.currentTimeMillis
    const report = yield* examine(unit, options)
    const { policy, candidateHash } = report.basis
    const candidateChanged =
      (yield* Effect.orElseSucceed(workspace.candidateHash(unit), () => "unreadable")) !== candidateHash
    if (candidateChanged)
      yield* Effect.log("The candidate's sources changed during the run, so this verdict cannot promote them.")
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
