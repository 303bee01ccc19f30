import { Effect, Layer } from "effect"
import { expect, test } from "vitest"
import { withDecisions } from "../../../src/adapters/decisions/replayer.ts"
import { Replayer } from "../../../src/kernel/services/replayer.ts"
import { Project } from "../../support/project.ts"
import { settingsWith, unitOf, workspaceAt } from "../../support/settings.ts"

const http = Layer.succeed(Replayer, {
  connect: () => Effect.succeed(async () => ({ failure: "unreachable", detail: "over HTTP" }) as const),
})

/** Each answer's body, or why there is none. */
function answers(source: string, events: object[] = [{}], { side = "legacy", target = {}, method = "DECIDE" } = {}) {
  const project = new Project()
  project.write("rules.mjs", source)
  const settings = settingsWith({ adapter: { [side]: { decide: "rules.mjs", sources: ["*"], ...target } } })
  return Effect.gen(function* () {
    const send = yield* (yield* Replayer).connect({ unit: unitOf(settings), side } as never)
    const requests = events.map((event) => ({
      method,
      path: "/a",
      headers: [],
      body: Buffer.from(JSON.stringify(event)),
    }))
    const all = yield* Effect.promise(() => Promise.all(requests.map(send)))
    return all.map((answer) => ("body" in answer ? answer.body.toString() : answer.detail))
  }).pipe(
    Effect.scoped,
    Effect.mapError(({ _tag, detail }) => new Error(`${_tag}: ${detail}`)),
    Effect.provide(Layer.provide(withDecisions(http), workspaceAt(project.root, settings))),
    Effect.runPromise,
  )
}

test("answers with canonical effects, and a throw or a malformed result is no rejection", async () => {
  const source = `export default async ({ result, map }) => map ? { admitted: true, effects: [new Map()] } : result.valueOf()`
  const events = [
    { result: { effects: [{ b: 1, a: 2 }], admitted: true } },
    {},
    { result: 1 },
    { map: 1 },
    { result: { admitted: false, reason: "x" } },
  ]
  expect(await answers(source, events)).toEqual([
    '{"admitted":true,"effects":[{"a":2,"b":1}]}',
    expect.stringMatching(/^rules.mjs threw: Cannot read/),
    expect.stringContaining("gave a malformed result: it is neither"),
    expect.stringContaining("gave a malformed result: it holds a Map"),
    '{"admitted":false}',
  ])
})

// Only what never ends is given a short time.
test.each([
  ["await 0; for (;;);", 100, "gave no answer within 100 ms"],
  ["await new Promise(() => {})", 100, "gave no answer within 100 ms"],
  ["process.exit(0)", 30_000, "ended its thread"],
  ["await new Promise(() => setTimeout(() => { throw new Error('late') }))", 30_000, "crashed: late"],
])("survives `%s`", async (fault, timeoutMs, detail) => {
  const source = `export default async ({ bad }) => { if (bad) { ${fault} } return { admitted: false } }`
  expect(await answers(source, [{ bad: true }, {}], { target: { timeoutMs } })).toEqual([
    `rules.mjs ${detail}`,
    `rules.mjs ${detail}`,
  ])
})

test("what a side throws keeps none of the event's values, and an error may be a rejection's reason", async () => {
  const source = `export default ({ user }) => {
    if (user) throw new Error("no plan for " + user.name + " in " + JSON.stringify(user))
    return { admitted: false, reason: new Error("nobody") }
  }`
  expect(await answers(source, [{ user: { name: 'A "made-up" name', pin: 4821 } }, {}])).toEqual([
    'rules.mjs threw: no plan for <name> in {"name":"<name>","pin":<pin>}',
    '{"admitted":false}',
  ])
})

const READS = [
  "Date.now()",
  "new Date()",
  "Math.random()",
  "performance.now()",
  "process.hrtime.bigint()",
  "crypto.randomUUID()",
]

test("the old side never answers alike twice once it reads a clock or randomness, whatever it decides", async () => {
  const source = `import * as crypto from "node:crypto"
    const reads = [${READS.map((read) => `() => ${read}`)}, () => new Date(0) instanceof Date]
    export default async ({ at }) => (await 0, reads[at](), { admitted: false })`
  const events = [...READS, "pure"].map((_, at) => ({ at }))
  const [first, second, candidate] = await Promise.all([
    answers(source, events),
    answers(source, events),
    answers(source, events, { side: "candidate" }),
  ])
  expect(first).toEqual([
    ...READS.map((read) => expect.stringContaining(`"impure":"reads ${read}`)),
    '{"admitted":false}',
  ])
  expect(second.filter((answer) => first.includes(answer))).toEqual(['{"admitted":false}'])
  expect(new Set(candidate)).toEqual(new Set(['{"admitted":false}']))
})

test.each(["new Date()", "Math.random()"])("%s counts while the module loads, too", async (read) => {
  expect(await answers(`const start = ${read}; export default () => ({ admitted: false })`)).toEqual([
    expect.stringContaining("impure"),
  ])
})

test.each([
  ["export const other = 1", "rules.mjs has no function as its default export"],
  ["throw new Error('broken')", "rules.mjs does not load: broken"],
])("the module `%s` is a side that did not start", async (source, problem) => {
  await expect(answers(source)).rejects.toThrow(`LabBootFailed: ${problem}`)
})

test("takes only events, and leaves other targets to HTTP", async () => {
  expect(await answers("export default () => 1", [{}], { method: "GET" })).toEqual([
    expect.stringContaining("takes only the events"),
  ])
  expect(await answers("", [{}], { target: { decide: undefined, url: "http://127.0.0.1:1" } })).toEqual(["over HTTP"])
})
