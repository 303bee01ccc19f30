import { Effect, Layer } from "effect"
import { expect, it } from "vitest"
import { memoryFixtureStore } from "../../../src/evidence/fixtures/memory.ts"
import { normalizationLedgerMemory } from "../../../src/evidence/normalization/memory.ts"
import { WorkLedgerMemory } from "../../../src/evidence/work-ledger/memory.ts"
import { FixtureStore } from "../../../src/kernel/services/fixture-store.ts"
import { NormalizationLedger } from "../../../src/kernel/services/normalization-ledger.ts"
import { WorkLedger } from "../../../src/kernel/services/work-ledger.ts"
import { Workspace } from "../../../src/kernel/services/workspace.ts"
import { configHashOf } from "../../../src/kernel/settings/unit.ts"
import { promote } from "../../../src/kernel/stages/promote.ts"
import { labMemory } from "../../../src/lab/runtime/memory.ts"
import { freezeSet, numbered, originWith } from "../../support/fixture-sets.ts"
import { Project } from "../../support/project.ts"
import { settingsWith, unitOf, workspaceAt } from "../../support/settings.ts"
import { parity } from "../../support/work-events.ts"

const unit = unitOf()

const verified = (more = {}) =>
  Effect.gen(function* () {
    const set = yield* freezeSet([numbered(2)])
    const inputs = {
      fixtureSetHash: set.hash,
      ruleSetHash: (yield* (yield* NormalizationLedger).rules("shop")).hash,
      candidateHash: yield* (yield* Workspace).candidateHash(unit),
      configHash: configHashOf(unit),
    }
    yield* (yield* WorkLedger).append(parity({ ...inputs, ...more }))
  })

function outcomeOf(program) {
  const project = new Project()
  project.write("rewrite/main.js", "// one\n")
  const lab = { version: originWith().labVersion }
  const store = memoryFixtureStore()
  const layers = [workspaceAt(project.root), store.layer, normalizationLedgerMemory(), labMemory(lab), WorkLedgerMemory]
  return Effect.runPromise(
    Effect.provide(
      Effect.gen(() => program({ project, lab, store })),
      Layer.mergeAll(...layers),
    ),
  )
}

const rule = { field: "response.body.id", kind: "id", checkedAgainst: [] }

const withTombstones = Effect.map(FixtureStore, (store) => ({
  ...store,
  read: (set, index) =>
    Effect.map(store.read(set, index), (segment) => ({ ...segment, entries: [{ id: "fx-1", erasedAt: "" }] })),
}))

it("promotes a unit whose inputs are those of its PARITY", async () => {
  const outcome = await outcomeOf(function* () {
    yield* verified({ verdictId: "v-1" })
    return yield* promote(unit)
  })
  expect(outcome).toMatchObject({ type: "promotion", verdictId: "v-1" })
})

it.each([
  [
    "the code",
    ({ project }) => Effect.sync(() => project.write("rewrite/.new", "")),
    "NOT_VERIFIED",
    /current candidate code\./,
  ],
  ["the set", () => freezeSet([numbered(3)]), "NOT_VERIFIED", /current fixture set\./],
  [
    "the rules",
    () => Effect.flatMap(NormalizationLedger, ({ add }) => add("shop", [rule], { reason: "noise", author: "test" })),
    "NOT_VERIFIED",
    /current rule set\./,
  ],
  ["the lab", ({ lab }) => Effect.sync(() => (lab.version = "other")), "LAB_CHANGED", /no longer the version/],
  [
    "a stored segment",
    ({ store }) =>
      Effect.sync(() =>
        [...store.sets.contents.keys()]
          .filter((key) => key.endsWith(".gz"))
          .forEach((key) => store.sets.contents.set(key, Buffer.from("x"))),
      ),
    "FIXTURE_CORRUPT",
    /does not match its hash/,
  ],
])("refuses after a change to %s, and says what to run", async (_name, change, reason, problem) => {
  const outcome = await outcomeOf(function* (world) {
    yield* verified()
    yield* change(world)
    return yield* promote(unit)
  })
  expect(outcome).toMatchObject({
    reason,
    problem: expect.stringMatching(problem),
    next: expect.stringContaining("harness verify shop items"),
  })
})

it.each([
  ["nothing is recorded", () => promote(unit), /no fixture set/],
  ["nothing is verified", () => Effect.andThen(freezeSet([numbered(1)]), promote(unit)), /never been verified/],
  [
    "the code changed during the run",
    () => Effect.andThen(verified({ candidateChanged: true }), promote(unit)),
    /changed during/,
  ],
  [
    "the configuration changed",
    () => Effect.andThen(verified(), promote(unitOf(settingsWith({ adapter: { threshold: 90 } })))),
    /current configuration\./,
  ],
  [
    "a fixture was erased",
    () => Effect.andThen(verified(), Effect.provideServiceEffect(promote(unit), FixtureStore, withTombstones)),
    /erased/,
  ],
])("refuses when %s", async (_name, attempt, problem) => {
  const outcome = await outcomeOf(function* () {
    return yield* attempt()
  })
  expect(outcome).toMatchObject({ type: "refusal", problem: expect.stringMatching(problem) })
})
