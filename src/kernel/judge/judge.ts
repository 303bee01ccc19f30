import { type Alone, type Comparer, makeComparer, type Reading } from "../compare/comparer.ts"
import { describe, type Difference, isChange, MOST_LISTED } from "../compare/difference.ts"
import type { Comparison } from "../compare/differ.ts"
import { withChecks } from "../compare/masked.ts"
import { type Answer, type Answered, isAnswered, type SegmentAnswers } from "../model/answer.ts"
import type { Basis } from "../model/basis.ts"
import type { Side } from "../model/exchange.ts"
import type { Findings, FixtureDiff } from "../model/findings.ts"
import type { Segment } from "../model/fixture-set.ts"
import { type Fixture, isTombstone } from "../model/fixture.ts"
import type { Obstacle } from "../model/reason.ts"
import { formatField } from "../rules/field.ts"
import { Census } from "./census.ts"
import { criticalTest } from "./critical.ts"
import { isDeclaredFlip } from "./declared.ts"
import { Groups } from "./groups.ts"
import { type Identities, readIdentities, scenarioIdentities } from "./identities.ts"
import { Noise } from "./noise.ts"
import type { Surroundings } from "./scopes.ts"
import { sized, Smallest } from "./smallest.ts"
import { ERASED, isTargetFault, obstacleOfUnanswered } from "./unanswered.ts"

/** Work that a replay did for its own ends, entry for entry, and that the judge would otherwise repeat. */
export interface Prepared extends Partial<Readonly<Record<Side, ReadonlyArray<Alone | undefined>>>> {
  readonly readings: ReadonlyArray<Reading | undefined>
}

const fixtureDiff = (
  fixture: Fixture,
  outcome: FixtureDiff["outcome"],
  { differences, excluded }: Comparison,
): FixtureDiff => ({
  fixtureId: fixture.id,
  request: fixture.request,
  outcome,
  differences: differences.slice(0, MOST_LISTED).map(describe),
  unlisted: Math.max(0, differences.length - MOST_LISTED),
  excluded: excluded.slice(0, MOST_LISTED).map(({ path, ruleId }) => ({ field: formatField(path), ruleId })),
})

const leadingWith = (first: Difference, { differences, excluded }: Comparison): Comparison => ({
  differences: [first, ...differences.filter((difference) => difference !== first)],
  excluded,
})

/** A pure fold over a set's segments and both sides' answers. Verify, resuming and audit all judge with it. */
export class Judge {
  private readonly comparer: Comparer
  private readonly census: Census
  private readonly isCritical: (difference: Difference) => boolean
  private readonly isDeclared: (fixture: Fixture, answer: Answered) => boolean
  /** Set when the set writes, which makes it one scenario. */
  private readonly scenario: Readonly<Record<Side, Identities>> | undefined
  private readonly counts = { sampleSize: 0, agreed: 0, diverged: 0, unjudged: 0, declared: 0 }
  private readonly selfCheck: { compared: number; disagreed: number; obstacle?: Obstacle } = {
    compared: 0,
    disagreed: 0,
  }
  private readonly ruleHits: Map<string, number>
  private readonly groups = new Groups()
  private readonly legacyNoise = new Noise()
  private readonly unruled = new Noise()
  private readonly smallest = new Smallest<FixtureDiff>()
  private readonly critical = new Smallest<FixtureDiff>()
  private obstacle: Obstacle | undefined
  private withheld: Obstacle | undefined

  constructor({ ruleSet, policy, set }: Pick<Basis, "ruleSet" | "policy" | "set">) {
    this.comparer = makeComparer(ruleSet.rules, policy)
    this.census = new Census(this.comparer)
    this.isCritical = criticalTest(policy.critical)
    this.isDeclared = policy.declaredScope === undefined ? () => false : isDeclaredFlip(policy.declaredScope)
    this.scenario = set?.writes
      ? { legacy: scenarioIdentities(this.comparer), candidate: scenarioIdentities(this.comparer) }
      : undefined
    this.ruleHits = new Map(ruleSet.rules.map(({ id }) => [id, 0]))
  }

  /** Judges the next segment, and gives the fixtures that did not agree. */
  add(segment: Segment, answers: SegmentAnswers, prepared?: Prepared): ReadonlyArray<FixtureDiff> {
    const diffs: Array<FixtureDiff> = []
    const identities = this.scenario ?? {
      legacy: readIdentities(this.comparer),
      candidate: readIdentities(this.comparer),
    }
    for (const answer of this.scenario === undefined ? [] : (answers.legacy ?? [])) {
      if (!isAnswered(answer) && answer.failure === "write-withheld")
        this.withheld ??= obstacleOfUnanswered(answer, "legacy")
    }
    for (const [at, entry] of segment.entries.entries()) {
      this.counts.sampleSize++
      if (isTombstone(entry)) {
        this.leaveUnjudged(obstacleOfUnanswered(ERASED, "legacy"))
        continue
      }
      const reading = prepared?.readings[at] ?? this.comparer.read(entry)
      this.census.add(reading)
      const [legacy, candidate] = [answers.legacy?.[at], answers.candidate?.[at]]
      const vouched = legacy && isAnswered(legacy) ? legacy.checks : undefined
      const compared = (side: Side, answer: Answered): Comparison =>
        this.countingHits(withChecks(identities[side](reading, answer, prepared?.[side]?.[at]), answer.checks, vouched))
      const doubt = legacy && this.checkLegacy(entry, legacy, compared, diffs)
      if (doubt !== undefined) this.leaveUnjudged(doubt)
      else if (candidate !== undefined) this.checkCandidate(entry, candidate, compared, diffs)
    }
    return diffs
  }

  private countingHits(comparison: Comparison): Comparison {
    for (const { ruleId } of comparison.excluded) this.ruleHits.set(ruleId, this.ruleHits.get(ruleId)! + 1)
    return comparison
  }

  private leaveUnjudged(obstacle: Obstacle): void {
    this.counts.unjudged++
    this.obstacle ??= obstacle
  }

  /** Gives the reason, if there is one, why the candidate cannot be held to this fixture. */
  private checkLegacy(
    fixture: Fixture,
    answer: Answer,
    compared: Compared,
    diffs: Array<FixtureDiff>,
  ): Obstacle | undefined {
    if (!isAnswered(answer)) {
      const obstacle = obstacleOfUnanswered(answer, "legacy")
      if (isTargetFault(answer)) this.selfCheck.obstacle ??= obstacle
      return obstacle
    }
    const comparison = compared("legacy", answer)
    // The recorded writes may have changed legacy, and without sending writes nothing can put it back.
    if (comparison.differences.length > 0 && this.withheld !== undefined) return this.withheld
    this.selfCheck.compared++
    if (comparison.differences.length > 0) {
      this.selfCheck.disagreed++
      this.legacyNoise.add(fixture.request, comparison.differences)
      diffs.push(fixtureDiff(fixture, "self-check", comparison))
    }
    return undefined
  }

  private checkCandidate(fixture: Fixture, answer: Answer, compared: Compared, diffs: Array<FixtureDiff>): void {
    if (!isAnswered(answer)) return this.leaveUnjudged(obstacleOfUnanswered(answer, "candidate"))
    const comparison = compared("candidate", answer)
    const { differences } = comparison
    if (differences.length === 0) return void this.counts.agreed++
    const change = differences.find(isChange)
    if (change === undefined) {
      diffs.push(fixtureDiff(fixture, "unjudged", comparison))
      const broken = differences.find(({ nature }) => nature === "unparseable")
      if (broken === undefined) this.unruled.add(fixture.request, differences)
      return this.leaveUnjudged(doubtOf(fixture, broken ?? differences[0]!))
    }
    if (this.isDeclared(fixture, answer)) {
      diffs.push(fixtureDiff(fixture, "declared", comparison))
      return void this.counts.declared++
    }
    const diff = fixtureDiff(fixture, "diverged", leadingWith(change, comparison))
    const size = sized(fixture)
    const critical = differences.find((difference) => isChange(difference) && this.isCritical(difference))
    this.counts.diverged++
    this.groups.add(size, change)
    this.smallest.offer(size, () => diff)
    if (critical) this.critical.offer(size, () => fixtureDiff(fixture, "diverged", leadingWith(critical, comparison)))
    diffs.push(diff)
  }

  findings(hasOtherUnits = false): Findings {
    const surroundingsOf = (field: string): Surroundings => ({ routes: this.census.routesOf(field), hasOtherUnits })
    return {
      ...this.counts,
      smallest: this.smallest.value,
      critical: this.critical.value,
      groups: this.groups.list(),
      obstacle: this.obstacle,
      missingRules: this.unruled.list(this.counts.sampleSize, () => ({ routes: new Map(), hasOtherUnits: false })),
      selfCheck: { ...this.selfCheck, noise: this.legacyNoise.list(this.selfCheck.compared, surroundingsOf) },
      ruleHits: Object.fromEntries(this.ruleHits),
      coverage: this.census.coverage(),
    }
  }
}

type Compared = (side: Side, answer: Answered) => Comparison

const doubtOf = ({ id }: Fixture, { path, nature, note }: Difference): Obstacle =>
  nature === "unparseable"
    ? { reason: "UNPARSEABLE", detail: `${formatField(path)} of ${id} differs and cannot be read: ${note}.` }
    : {
        reason: "NORMALIZATION_RULE_MISSING",
        detail: `${formatField(path)} of ${id} is the same ${nature === "reordered" ? "elements in another order" : "instant in another spelling"}.`,
      }

export const makeJudge = (basis: Pick<Basis, "ruleSet" | "policy" | "set">): Judge => new Judge(basis)
