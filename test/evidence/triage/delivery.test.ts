import { Effect, Logger } from "effect"
import { expect, it } from "vitest"
import { withDelivery } from "../../../src/evidence/triage/delivery.ts"
import { WorkLedger } from "../../../src/kernel/services/work-ledger.ts"
import { scratchFolder } from "../../support/project.ts"
import { serve } from "../../support/servers.ts"
import { diverged, divergence, parity } from "../../support/work-events.ts"
import { liveWorkLedger } from "../../support/work-ledger.ts"

/** A task system, and a workspace whose webhook it is. Each `append` is a run of its own, and gives what it logged. */
async function hooked(behaviour, triage = {}, patience = "1 minute") {
  const tasks = await serve(behaviour)
  const root = scratchFolder()
  const settings = { webhook: `${tasks.url}/hooks/s3cret`, token: "t0ken", ...triage }
  const logged: string[] = []
  const logger = Logger.replace(
    Logger.defaultLogger,
    Logger.make(({ message }) => void logged.push(String(message))),
  )
  const run = (use) =>
    Effect.runPromise(Effect.provide(Effect.flatMap(WorkLedger, use), [liveWorkLedger({}, root), logger]))
  return {
    tasks,
    logged,
    append: (event) => run((work) => withDelivery(work, settings, patience).append(event)),
    waiting: async () => (await run((work) => work.questions({ only: "undelivered" }))).items.map(({ field }) => field),
    keys: () => new Set(tasks.seen.map(({ headers }) => headers["idempotency-key"])),
  }
}

const divergedAt = (...fields) => diverged({ divergences: fields.map((field) => divergence(field)) })

it("hands over each question once, with the token", async () => {
  const { tasks, append, logged } = await hooked({ status: 201 })
  const { questions } = await append(divergedAt("a"))
  await append(divergedAt("a"))
  expect(tasks.seen).toMatchObject([
    { method: "POST", path: "/hooks/s3cret", headers: { authorization: "Bearer t0ken" } },
  ])
  expect(JSON.parse(tasks.seen[0].body)).toMatchObject({ version: 1, question: { id: questions[0].id, field: "a" } })
  expect(logged).toEqual([])
})

it("tries again under the same key, and keeps the question until a later run delivers it", async () => {
  const { tasks, append, waiting, keys, logged } = await hooked({ status: 503 })
  await append(divergedAt("a"))
  expect([tasks.seen.length, await waiting()]).toEqual([3, ["a"]])
  expect(logged.join()).toMatch(/answered 503[^]*harness triage send/)
  tasks.behaviour = { status: 200 }
  await append(parity())
  expect([tasks.seen.length, keys().size, await waiting()]).toEqual([4, 1, []])
})

it("lets no refused question hold up the others, and follows no redirect", async () => {
  const refuseA = ({ body }) =>
    JSON.parse(body).question.field === "a" ? { status: 307, headers: { location: "/other" } } : {}
  const { tasks, append, waiting } = await hooked(refuseA)
  await append(divergedAt("a"))
  await append(divergedAt("b"))
  expect(await waiting()).toEqual(["a"])
  expect(tasks.seen.map(({ path }) => path)).not.toContain("/other")
})

it.each([
  ["never answers", () => {}, {}, /taking too long/, "50 millis"],
  ["hangs up", (_seen, outgoing) => void outgoing.destroy(), {}, /could not be reached/],
  ["has no URL", {}, { webhook: "hooks/s3cret" }, /not an http\(s\) URL/],
  ["has no token", {}, { token: { env: "NO_SUCH_TRIAGE_TOKEN" } }, /NO_SUCH_TRIAGE_TOKEN/],
])(
  "a webhook that %s fails no verdict, loses no question and is not shown",
  async (_name, behaviour, triage, why, patience?) => {
    const { append, waiting, logged } = await hooked(behaviour, triage, patience)
    expect((await append(divergedAt("a"))).questions).toHaveLength(1)
    expect(await waiting()).toEqual(["a"])
    expect(logged.join()).toMatch(why)
    expect(logged.join()).not.toContain("s3cret")
  },
)
