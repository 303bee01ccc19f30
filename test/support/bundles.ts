import { Effect, Layer, type Scope } from "effect"
import { randomUUID } from "node:crypto"
import path from "node:path"
import { auditBundle } from "../../src/evidence/bundle/audit.ts"
import { EvidenceLive } from "../../src/evidence/bundle/evidence.ts"
import { addressSet } from "../../src/evidence/fixtures/manifest.ts"
import { idsHashOf, packLines } from "../../src/evidence/fixtures/segment.ts"
import { trustedKeys } from "../../src/evidence/signing/keyring.ts"
import { decide } from "../../src/kernel/judge/decide.ts"
import { makeJudge } from "../../src/kernel/judge/judge.ts"
import type { Answer } from "../../src/kernel/model/answer.ts"
import type { Basis } from "../../src/kernel/model/basis.ts"
import type { AddressedFixture, Fixture } from "../../src/kernel/model/fixture.ts"
import { sha256 } from "../../src/kernel/model/hash.ts"
import type { Report } from "../../src/kernel/model/report.ts"
import { type RuleSpec, ruleSetHashOf } from "../../src/kernel/model/rule.ts"
import { HARNESS_VERSION } from "../../src/kernel/model/version.ts"
import { type BundleOptions, Evidence } from "../../src/kernel/services/evidence.ts"
import type { Workspace } from "../../src/kernel/services/workspace.ts"
import { fixtureAt, originWith } from "./fixture-sets.ts"
import { scratchFolder } from "./project.ts"
import { settingsWith, workspaceAt } from "./settings.ts"

/** A side that answers each fixture with `edit` of its recorded body. */
export const answering =
  (edit: (text: string, fixture: Fixture) => string = (text) => text) =>
  (fixture: Fixture): Answer => {
    const { response } = fixture.observed
    const text = edit(response.body.kind === "text" ? response.body.text : "", fixture)
    return { response: { ...response, body: { kind: "text", text } } }
  }

export const overcharging = answering((text) => text.replace("4899", "4901"))

export const priced = (count: number, from = 0) =>
  Array.from({ length: count }, (_, n) => fixtureAt(`/items/${from + n}`, `{"id":${from + n},"totalCents":4899}`))

export interface RunOptions {
  /** One for each segment. */
  batches?: AddressedFixture[][]
  legacy?: (fixture: Fixture) => Answer
  candidate?: (fixture: Fixture) => Answer
  rules?: RuleSpec[]
  basis?: Partial<Basis>
  report?: Partial<Report>
}

let runs = 0

/** A run as the real kernel judges it. */
export async function judged(options: RunOptions = {}) {
  const { batches = [priced(2), priced(1, 2)], legacy = answering(), candidate = overcharging } = options
  const segments = await Promise.all(
    batches.map(async (batch, index) => ({
      index,
      entries: batch.map(({ fixture }) => fixture),
      packed: await packLines(batch.map(({ line }) => line)),
    })),
  )
  const count = batches.flat().length
  const set = addressSet({
    ...originWith(),
    recordingId: "rec-000000000001",
    recordedAt: "2026-07-17T08:00:00.000Z",
    count,
    writes: 0,
    masked: 0,
    classes: { items: count },
    retention: "non-sensitive",
    segments: segments.map(({ packed, entries }) => ({
      hash: sha256(packed),
      count: entries.length,
      idsHash: idsHashOf(entries.map(({ id }) => id)),
    })),
  })
  const rules = (options.rules ?? []).map((spec, at) => ({
    ...spec,
    id: `${spec.kind}-${at + 1}`,
    reason: "set by each service's clock",
    author: "test",
    date: "2026-07-16T08:00:00.000Z",
    checkedAgainst: ["items"],
  }))
  const basis: Basis = {
    adapter: "shop",
    unit: "items",
    set,
    ruleSet: { version: rules.length, rules, hash: ruleSetHashOf({ version: rules.length, rules }) },
    policy: { threshold: 1, declaredThreshold: 1, critical: [] },
    candidateHash: sha256("candidate"),
    configHash: sha256("configuration"),
    oracles: [],
    ...options.basis,
  }
  const judge = makeJudge(basis)
  const steps = segments.map((segment) => {
    const answers = { legacy: segment.entries.map(legacy), candidate: segment.entries.map(candidate) }
    return { segment, answers, diffs: judge.add(segment, answers) }
  })
  const findings = judge.findings()
  const { decision, obstacle } = decide(basis, findings)
  const verdictId = `v-${String(++runs).padStart(6, "0")}-${randomUUID().slice(0, 6)}`
  const verdict = {
    ...decision,
    verdictId,
    evidenceBundle: `bundles/${verdictId}`,
    harnessVersion: HARNESS_VERSION,
    generatedAt: "2026-07-18T09:14:02.000Z",
  }
  return { steps, report: { verdict, basis, findings, obstacle, lab: {}, ...options.report } satisfies Report }
}

export type Run = Awaited<ReturnType<typeof judged>>

/** Begins a run's bundle and adds its first `segments`. */
export const begun = ({ steps, report }: Run, options: Partial<BundleOptions> = {}, segments = steps.length) =>
  Effect.flatMap(Evidence, (evidence) => evidence.begin({ verdictId: report.verdict.verdictId, ...options })).pipe(
    Effect.tap((writer) =>
      Effect.forEach(steps.slice(0, segments), ({ segment, answers, diffs }) => writer.add(segment, answers, diffs)),
    ),
  )

/** Writes a run's whole bundle, and gives its location. */
export const written = (run: Run, options: Partial<BundleOptions> = {}) =>
  Effect.gen(function* () {
    const { finish, location } = yield* begun(run, options)
    yield* finish({ ...run.report, verdict: { ...run.report.verdict, evidenceBundle: location } })
    return location
  }).pipe(Effect.scoped)

/** A scratch workspace with the real Evidence layer. */
export function evidenceDesk(config = {}) {
  const root = scratchFolder()
  const layer = Layer.provideMerge(EvidenceLive, workspaceAt(root, settingsWith({ config })))
  const run = <A, E>(effect: Effect.Effect<A, E, Evidence | Workspace | Scope.Scope>) =>
    Effect.runPromise(Effect.provide(Effect.scoped(effect), layer))
  return {
    root,
    run,
    publicKey: path.join(root, ".harness/keys/signing.pub"),
    bundle: async (options?: RunOptions, more?: Partial<BundleOptions>) => run(written(await judged(options), more)),
    audit: (location: string) => run(Effect.flatMap(trustedKeys, (keys) => auditBundle(location, keys))),
  }
}
