import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { randomBytes } from "node:crypto"
import { decide } from "../judge/decide.ts"
import { type Judge, makeJudge } from "../judge/judge.ts"
import type { Basis } from "../model/basis.ts"
import type { Failure } from "../model/failure.ts"
import type { Findings, Minimized } from "../model/findings.ts"
import { hashOfJson } from "../model/hash.ts"
import type { Report } from "../model/report.ts"
import { isUnverifiable, LabBootFailed, obstacleOf, type Unverifiable } from "../model/unverifiable.ts"
import type { Decision } from "../model/verdict.ts"
import { HARNESS_VERSION } from "../model/version.ts"
import { isOrdered } from "../replay/replay.ts"
import { type Targets, targetsOf } from "../replay/targets.ts"
import type { Services } from "../services/all.ts"
import { type BundleWriter, Evidence } from "../services/evidence.ts"
import { FixtureStore } from "../services/fixture-store.ts"
import { NormalizationLedger } from "../services/normalization-ledger.ts"
import { Oracles } from "../services/oracles.ts"
import type { ReplayJob } from "../services/runner.ts"
import { Workspace } from "../services/workspace.ts"
import { configHashOf, type Unit } from "../settings/unit.ts"
import { collect, type OnProgress } from "./collect.ts"
import { checkFresh, checkJobsCaptured, claimOf, policyOf } from "./inputs.ts"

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

/** What a step of the run adds to the basis. */
type Adding = Effect.Effect<Partial<Basis>, Unverifiable | Failure, Services>

/** Whatever stands in a step's way becomes part of the basis, and so an UNVERIFIABLE verdict. */
const extend = (basis: Basis, step: Adding): Effect.Effect<Basis, Failure, Services> =>
  step.pipe(
    Effect.catchIf(isUnverifiable, (error) => Effect.succeed({ obstacle: obstacleOf(error) })),
    Effect.map((more) => ({ ...basis, ...more })),
  )

const inputsOf = (unit: Unit, options: VerifyOptions): Effect.Effect<Basis, Failure, Services> =>
  Effect.gen(function* () {
    const basis: Basis = {
      adapter: unit.adapter,
      unit: unit.name,
      ruleSet: yield* (yield* NormalizationLedger).rules(unit.adapter, options.rules),
      policy: policyOf(unit, options.threshold),
      candidateHash: yield* (yield* Workspace).candidateHash(unit),
      configHash: configHashOf(unit),
      oracles: [],
    }
    const set = (yield* FixtureStore).find(unit.adapter, unit.name, options.fixtures)
    return yield* extend(basis, Effect.all({ set }))
  })

/** All that is checked before anything is sent. For a retired legacy it gives the self-check to cite. */
const preflight = (job: ReplayJob): Adding =>
  Effect.gen(function* () {
    const { unit, set } = job
    yield* checkFresh(unit, set)
    yield* checkJobsCaptured(unit, set)
    if (job.sides.includes("legacy")) return {}
    const citedSelfCheck = yield* (yield* Evidence).findSelfCheck(claimOf(set, job))
    if (citedSelfCheck !== undefined) return { citedSelfCheck }
    return yield* new LabBootFailed({
      detail: `Legacy is retired, and no trusted key has signed a self-check of ${set.id} under rule-set version ${job.ruleSet.version}.`,
      remedy:
        "Verify with the set and rules that were self-checked (--fixtures, --rules), or bring legacy back for one `harness selfcheck`.",
    })
  })

const consultOracles = ({ unit }: ReplayJob, { started: { legacy, candidate } }: Targets): Adding =>
  // A candidate that did not start has no answers, which the judge knows already.
  unit.settings.oracles?.length && candidate !== undefined
    ? Effect.all({ oracles: Effect.flatMap(Oracles, (oracles) => oracles.check(unit, { legacy, candidate })) }).pipe(
        Effect.withSpan("oracles"),
      )
    : Effect.succeed({})

interface Run {
  readonly targets: Targets
  readonly judge: Judge
  readonly bundle: BundleWriter
  readonly onProgress: OnProgress | undefined
}

const gather = (job: ReplayJob, { targets, judge, bundle, onProgress }: Run): Adding =>
  Effect.gen(function* () {
    const cited = yield* preflight(job)
    yield* collect(job, targets, judge, bundle, onProgress)
    return { ...cited, ...(yield* consultOracles(job, targets)) }
  })

const shrink = (
  job: ReplayJob,
  targets: Targets,
  { counterexample }: Decision,
  findings: Findings,
): Effect.Effect<Minimized | undefined, Failure, Services> =>
  Effect.gen(function* () {
    const failing = [findings.smallest, findings.critical].find(
      (diff) => diff?.fixtureId === counterexample?.fixtureId && diff?.differences[0]!.field === counterexample?.field,
    )
    if (failing === undefined) return undefined
    return yield* (yield* Effect.promise(() => import("./minimize/minimize.ts"))).minimize(job, targets, failing)
  })

const timeNow = Effect.map(Clock.currentTimeMillis, (now) => new Date(now).toISOString())

/** Replays and judges, and leaves a signed bundle. */
export const examine = (unit: Unit, options: VerifyOptions): Effect.Effect<Report, Failure, Services | Scope.Scope> =>
  Effect.gen(function* () {
    const evidence = yield* Evidence
    const inputs = yield* inputsOf(unit, options)
    const { set, ruleSet, policy, candidateHash } = inputs
    const sides = unit.adapterSettings.retired ? (["candidate"] as const) : (["legacy", "candidate"] as const)
    const job: ReplayJob | undefined = set && { unit, set, ruleSet, policy, candidateHash, sides, from: 0 }
    const verdictId = `v-${(yield* timeNow).replace(/[-:.]/g, "")}-${randomBytes(3).toString("hex")}`
    const isResumable = job !== undefined && !isOrdered(job) && job.set.segments.length > 1
    // A killed run may have met an edit that has since been undone, which only the stamps show.
    const resumeKey = isResumable
      ? hashOfJson([inputs, HARNESS_VERSION, [...(yield* (yield* Workspace).candidateStamps(unit))]])
      : undefined
    const bundle = yield* evidence.begin({ verdictId, out: options.out, resumeKey })
    const targets = yield* targetsOf(unit)
    const judge = makeJudge(inputs)

    const basis =
      job === undefined
        ? inputs
        : yield* extend(inputs, gather(job, { targets, judge, bundle, onProgress: options.onProgress }))
    const findings = judge.findings()
    const { decision, obstacle } = decide(basis, findings)
    const minimized = job && (yield* shrink(job, targets, decision, findings))
    const verdict = {
      ...decision,
      verdictId,
      evidenceBundle: bundle.location,
      harnessVersion: HARNESS_VERSION,
      generatedAt: yield* timeNow,
    }
    const report: Report = { verdict, basis, findings, obstacle, minimized, lab: targets.manifests }
    if (decision.selfCheckPassed && findings.selfCheck.compared === set?.count)
      yield* evidence.attestSelfCheck(claimOf(set, basis))
    yield* Effect.withSpan(Effect.uninterruptible(bundle.finish(report)), "bundle")
    return report
  })
