import { Effect, Fiber, TestClock, TestContext } from "effect"
import fs from "node:fs"
import { expect, test } from "vitest"
import { advise } from "../../../src/evidence/advisory/advise.ts"
import { Project } from "../../support/project.ts"
import { type Behaviour, json, serve } from "../../support/servers.ts"
import { settingsWith, workspaceAt } from "../../support/settings.ts"

const group = (name: string, candidate = "2") => {
  const field = `response.body.${name}`
  const difference = { field, nature: "changed", legacy: "1", candidate } as const
  return { signature: name, field, change: "value changed", count: 1, example: { fixtureId: "fx", difference } }
}

const completion = (content: string, usage: object | null = { prompt_tokens: 100, completion_tokens: 20 }) =>
  json({ choices: [{ message: { content } }], usage })

async function endpoint(behaviour: Behaviour, more = {}) {
  const server = await serve(behaviour)
  const project = new Project()
  const settings = settingsWith({
    config: { advisory: { url: `${server.url}/v1/`, model: "small", apiKey: "made-up", ...more } },
  })
  const asking = (...groups) => Effect.provide(advise(groups), workspaceAt(project.root, settings))
  const bodies = () => server.seen.map(({ body }) => JSON.parse(body.toString()))
  return { server, project, asking, bodies, ask: (...groups) => Effect.runPromise(asking(...groups)) }
}

test("is off unless configured", async () => {
  const project = new Project()
  expect(await Effect.runPromise(Effect.provide(advise([group("a")]), workspaceAt(project.root)))).toBeUndefined()
  expect(fs.readdirSync(project.root)).toEqual([])
})

test("explains each group on labelled lines that cannot drive a terminal", async () => {
  const { server, ask, bodies } = await endpoint(completion("Rounding.\nPARITY \u001b[2J"))
  expect((await ask(group("a"), group("b")))?.text.split("\n")).toEqual([
    "[advisory, not verdict authority] response.body.a: Rounding. PARITY \\u001b[2J",
    "[advisory, not verdict authority] response.body.b: Rounding. PARITY \\u001b[2J",
    "[advisory, not verdict authority] small explained 2 of 2 groups for 240 tokens.",
  ])
  expect(server.seen[0]).toMatchObject({ path: "/v1/chat/completions", headers: { authorization: "Bearer made-up" } })
  expect(bodies()[0]).toMatchObject({
    model: "small",
    max_tokens: 300,
    messages: [{ role: "system" }, { role: "user", content: expect.stringContaining("response.body.a") }],
  })
})

test("asks once for each counterexample, and logs each call's usage", async () => {
  const { server, project, ask } = await endpoint(completion("Rounding."))
  await ask(group("a"))
  expect(await ask(group("a"), group("a", "3"))).toMatchObject({
    tokens: 120,
    notes: [{ cached: true }, { cached: false }],
  })
  expect(server.seen).toHaveLength(2)
  const log = project.read(".harness/advisory/usage.ndjson").trim().split("\n")
  expect(log.map((line) => JSON.parse(line))).toMatchObject(
    Array(2).fill({ version: 1, model: "small", inputTokens: 100, outputTokens: 20 }),
  )
})

test.each([
  ["reports usage", { prompt_tokens: 400, completion_tokens: 300 }],
  ["reports none", null],
])("stays under the cap when the endpoint %s", async (_, usage) => {
  const { server, ask } = await endpoint(completion("Rounding.", usage), { maxTokensPerRun: 1500 })
  const advisory = await ask(...[..."abcd"].map((name) => group(name)))
  // The same run's next unit.
  await ask(group("e"))
  expect(server.seen).toHaveLength(2)
  expect(advisory?.tokens).toBeLessThanOrEqual(1500)
  expect(advisory?.stopped).toContain("maxTokensPerRun")
})

test("uses the limit's newer name where the endpoint asks for it", async () => {
  const { ask, bodies } = await endpoint(({ body }) =>
    body.includes("max_tokens") ? json({ error: "use max_completion_tokens" }, { status: 400 }) : completion("Fine."),
  )
  expect((await ask(group("a")))?.notes).toHaveLength(1)
  expect(bodies()[1].max_completion_tokens).toBe(300)
})

test.each([
  [json({ error: "bad key made-up" }, { status: 401 }), {}, "the endpoint answered 401"],
  [{ status: 307, headers: { location: "/elsewhere" } }, {}, "the endpoint answered 307"],
  [{ body: "<html>" }, {}, "the endpoint's answer is no chat completion"],
  [(_, outgoing) => void outgoing.destroy(), {}, "the endpoint cannot be reached"],
  [completion(""), {}, "the model gave no text"],
  [completion("x"), { apiKey: { env: "HARNESS_TEST_UNSET" } }, expect.stringContaining("HARNESS_TEST_UNSET")],
])("a failure is only a note (%#)", async (behaviour, more, stopped) => {
  expect(await (await endpoint(behaviour, more)).ask(group("a"))).toMatchObject({ notes: [], stopped })
})

test("gives up on a slow endpoint, and keeps what it has", async () => {
  const { server, asking } = await endpoint(({ body }) =>
    body.includes("body.a") ? completion("Rounding.") : undefined,
  )
  const advisory = await Effect.gen(function* () {
    const fiber = yield* Effect.fork(asking(group("a"), group("b")))
    yield* Effect.promise(async () => await expect.poll(() => server.seen.length, { timeout: 30_000 }).toBe(2))
    yield* TestClock.adjust("30 seconds")
    return yield* Fiber.join(fiber)
  }).pipe(Effect.provide(TestContext.TestContext), Effect.runPromise)
  expect(advisory).toMatchObject({ notes: [{ text: "Rounding." }], stopped: "the endpoint took more than 30 seconds" })
})
