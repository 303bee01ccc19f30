import type { Basis } from "../model/basis.ts"
import type { Findings, FixtureDiff } from "../model/findings.ts"
import { type OracleReport, sampleOf } from "../model/oracle.ts"
import type { Obstacle } from "../model/reason.ts"
import { plural, shellWord } from "../model/text.ts"
import { ABSENT, type Counterexample, type Decision } from "../model/verdict.ts"

type Ruling = { readonly counterexample: Counterexample } | { readonly obstacle: Obstacle } | undefined

const counterexampleOf = ({ fixtureId, differences: [first] }: FixtureDiff): Ruling => ({
  counterexample: {
    fixtureId,
    field: first!.field,
    legacy: first!.legacy ?? ABSENT,
    candidate: first!.candidate ?? ABSENT,
  },
})

/** Why legacy's own replay cannot be trusted, if it cannot. */
export const selfCheckObstacle = ({
  selfCheck: { compared, disagreed, noise, obstacle },
}: Findings): Obstacle | undefined => {
  if (disagreed === 0) return obstacle
  const fields = [...new Set(noise.map(({ field }) => field))]
  const named = fields.slice(0, 3).join(", ") + (fields.length > 3 ? ` and ${fields.length - 3} more` : "")
  return {
    reason: "SELF_CHECK_FAILED",
    detail: `Legacy disagrees with its own recording in ${disagreed} of ${plural(compared, "fixture")}, at ${named}.`,
  }
}

const oracleGap = (report: OracleReport): Ruling => {
  const [example] = report.examples
  if (example === undefined || (sampleOf(report) - report.gaps) / sampleOf(report) >= report.threshold) return undefined
  const field = `oracles.${report.name}.${example.field}`
  return { counterexample: { fixtureId: example.eventId, field, legacy: example.expected, candidate: example.actual } }
}

const oracleDoubt = (report: OracleReport): Ruling => {
  if (report.unavailable === undefined && report.posted / sampleOf(report) >= report.threshold) return undefined
  const why = report.unavailable ?? report.whyUnverifiable ?? "the feed holds no event that needs a posting"
  return {
    obstacle: { reason: "ORACLE_UNAVAILABLE", detail: `The oracle ${report.name} could not check the feed: ${why}` },
  }
}

/** In order of rank. PARITY is only what is left. */
const rule = (basis: Basis, findings: Findings): Ruling => {
  const { sampleSize, agreed, declared, diverged, smallest, critical } = findings
  const distrust = basis.obstacle ?? selfCheckObstacle(findings)
  if (distrust !== undefined) return { obstacle: distrust }
  if (smallest !== undefined && (sampleSize - diverged) / sampleSize < basis.policy.threshold)
    return counterexampleOf(smallest)
  if (critical !== undefined) return counterexampleOf(critical)
  const gap = basis.oracles.map(oracleGap).find(Boolean)
  if (gap !== undefined) return gap
  if (findings.obstacle !== undefined) return { obstacle: findings.obstacle }
  const isSelfChecked = basis.citedSelfCheck !== undefined || findings.selfCheck.compared === sampleSize
  if (
    sampleSize === 0 ||
    sampleSize !== basis.set?.count ||
    agreed + declared + diverged !== sampleSize ||
    !isSelfChecked
  ) {
    return {
      obstacle: { reason: "FIXTURE_CORRUPT", detail: "Not every fixture of the set has an answer from each side." },
    }
  }
  return basis.oracles.map(oracleDoubt).find(Boolean)
}

const recipeOf = ({ adapter, unit, set, ruleSet, policy }: Basis): string =>
  [
    "harness verify",
    shellWord(adapter),
    shellWord(unit),
    ...(set === undefined ? [] : [`--fixtures ${shellWord(set.id)}`]),
    `--rules ${ruleSet.version}`,
    ...(policy.threshold === policy.declaredThreshold
      ? []
      : [`--threshold ${Number((policy.threshold * 100).toPrecision(14))}`]),
  ].join(" ")

/** The three-way decision. */
export const decide = (
  basis: Basis,
  findings: Findings,
): { readonly decision: Decision; readonly obstacle?: Obstacle } => {
  const ruling = rule(basis, findings)
  const obstacle = ruling !== undefined && "obstacle" in ruling ? ruling.obstacle : undefined
  const { sampleSize, agreed, declared, selfCheck } = findings
  const ranClean = basis.obstacle === undefined && selfCheck.compared > 0 && selfCheckObstacle(findings) === undefined
  return {
    obstacle,
    decision: {
      verdict: ruling === undefined ? "PARITY" : obstacle === undefined ? "DIVERGED" : "UNVERIFIABLE",
      adapter: basis.adapter,
      unit: basis.unit,
      parityRate: sampleSize === 0 ? 0 : (agreed + declared) / sampleSize,
      threshold: basis.policy.threshold,
      sampleSize,
      ...(ruling !== undefined && "counterexample" in ruling ? ruling : {}),
      unverifiableReason: obstacle?.reason ?? null,
      normalizationRulesApplied: basis.ruleSet.rules.map(({ id }) => id),
      replayRecipe: recipeOf(basis),
      selfCheckPassed: ranClean || basis.citedSelfCheck !== undefined,
      ...(basis.citedSelfCheck === undefined ? {} : { selfCheckCitedFrom: basis.citedSelfCheck.checkedAt }),
      fixtureSetHash: basis.set?.hash ?? null,
      ruleSetHash: basis.ruleSet.hash,
      candidateHash: basis.candidateHash,
    },
  }
}
