import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import { promote, verdictJson, verify, WorkLedger } from "../../../src/index.ts"
import { answer, jsonIn, type Rig, rig, times } from "../../support/rig.ts"

const right = () => answer({ totalCents: 4899 })
const wrong = () => answer({ totalCents: 4901 })
const down = () => ({ failure: "unreachable" as const, detail: "It is down." })
const wrongAt =
  (path: string, fault: Rig["legacy"] = wrong): Rig["legacy"] =>
  (request) =>
    request.path === path ? fault(request) : right()

async function recorded(options: Partial<Rig>, count = 10) {
  const made = rig({ legacy: right, ...options })
  await made.record(times(count, (n) => `GET /item/${n}`))
  return made
}

it("runs from a recording to a promotion on in-memory layers alone", async () => {
  let clock = 1_900_000_000
  const shop = await recorded({ legacy: () => answer({ at: clock++, totalCents: 4899 }) })
  expect(await shop.outcome()).toBe("SELF_CHECK_FAILED")
  expect((await shop.review("the clock")).added).toMatchObject([
    { field: "response.body.at", kind: "timestamp", checkedAgainst: ["items"] },
  ])
  expect((await shop.verify()).verdict).toMatchObject({
    verdict: "PARITY",
    sampleSize: 10,
    normalizationRulesApplied: ["timestamp-1"],
  })
  expect(await shop.run(promote)).toMatchObject({ type: "promotion" })
  const rows = await shop.run(() => Effect.flatMap(WorkLedger, (work) => work.verdicts({})))
  expect(rows.items.map(({ verdict }) => verdict)).toEqual(["PARITY", "UNVERIFIABLE"])
})

describe("the decision", () => {
  it("ranks a failed self-check first, then divergence, then what could not be judged", async () => {
    const shop = await recorded({ candidate: wrongAt("/item/3", down) })
    expect(await shop.outcome()).toBe("CANDIDATE_UNREACHABLE")
    shop.sides.candidate = (request) => (request.path === "/item/3" ? down() : wrong())
    expect(await shop.outcome()).toBe("response.body.totalCents")
    shop.sides.legacy = wrongAt("/item/9", down)
    expect(await shop.outcome()).toBe("LAB_BOOT_FAILED")
    shop.sides.legacy = wrongAt("/item/9")
    expect(await shop.outcome()).toBe("SELF_CHECK_FAILED")
  })

  it("tolerates divergence up to the declared threshold exactly, but none in a critical field", async () => {
    const outcome = async (adapter: object) =>
      (await recorded({ candidate: wrongAt("/item/3"), adapter }, 1000)).outcome()
    expect(await outcome({ threshold: 99.9 })).toBe("PARITY")
    expect(await outcome({ threshold: 99.91 })).toBe("response.body.totalCents")
    expect(await outcome({ threshold: 50, critical: ["response.body..totalCents"] })).toBe("response.body.totalCents")
  })

  it("counts a critical field that vanished with its parent", async () => {
    const shop = await recorded({
      candidate: wrongAt("/item/3", () => answer([])),
      adapter: { threshold: 50, critical: ["response.body.totalCents"] },
    })
    expect(await shop.outcome()).toBe("response.body")
  })

  it("picks the smallest fixture, and keeps its numbers exact", async () => {
    const priced =
      (price: string): Rig["legacy"] =>
      ({ path }) =>
        answer(`{"pad":"${"x".repeat(path === "/item/6" ? 1 : 9)}","n":${price}}`)
    const shop = await recorded({ legacy: priced("9007199254740993"), candidate: priced("9007199254740992") })
    const { verdict, findings } = await shop.verify()
    expect(findings.smallest!.request.path).toBe("/item/6")
    expect(verdictJson(verdict)).toContain('"legacy":9007199254740993,"candidate":9007199254740992')
  })

  it("reproduces an old verdict from the rule-set version that it cites", async () => {
    const shop = await recorded({ candidate: wrong })
    const before = await shop.verify()
    const { changedVerdicts } = await shop.rule("response.body.totalCents", "tolerance", { within: "5" })
    expect(changedVerdicts).toEqual([{ verdictId: before.verdict.verdictId, from: "DIVERGED", to: "PARITY" }])
    expect([await shop.outcome(), await shop.outcome({ rules: 0 })]).toEqual(["PARITY", "response.body.totalCents"])
  })

  it("gives up on a dead candidate without asking for every fixture", async () => {
    const shop = await recorded({ candidate: down }, 1500)
    expect(await shop.outcome()).toBe("CANDIDATE_UNREACHABLE")
    expect(shop.seen.candidate.length).toBeLessThan(150)
  })

  it("is FIXTURE_STALE past the window, and SCOPE_DARK for a job with no step", async () => {
    const stale = await recorded({ adapter: { staleAfterDays: 1e-9 } })
    await new Promise((resolve) => setTimeout(resolve, 5))
    expect([await stale.outcome(), await (await recorded({ unit: { jobs: ["nightly"] } })).outcome()]).toEqual([
      "FIXTURE_STALE",
      "SCOPE_DARK",
    ])
  })
})

describe("writes that the unit does not allow", () => {
  async function cart(candidate?: Rig["legacy"]) {
    let items = 0
    const legacy: Rig["legacy"] = ({ method, path }) =>
      path === "/cart" ? answer({ items: method === "POST" ? ++items : items }) : right()
    const shop = rig({ legacy, candidate: candidate ?? legacy })
    await shop.record(async (send) => [
      await send("GET /price"),
      await send("GET /cart"),
      await send("POST /cart"),
      await send("GET /cart"),
    ])
    return shop
  }

  it("are never sent, and what they changed is no failed self-check", async () => {
    const shop = await cart()
    expect(await shop.outcome()).toBe("MUTATION_NOT_ENABLED")
    expect([...shop.seen.legacy, ...shop.seen.candidate].filter(({ method }) => method === "POST")).toHaveLength(1)
  })

  it("do not hide a read that diverges before them", async () => {
    expect(await (await cart(wrong)).outcome()).toBe("response.body.totalCents")
  })
})

describe("a retired legacy", () => {
  it("is cited only for the set and rules that were self-checked", async () => {
    const shop = await recorded({})
    const retired = () =>
      shop.run((unit) => verify({ ...unit, adapterSettings: { ...unit.adapterSettings, retired: true } }))
    expect((await retired()).verdict).toMatchObject({ verdict: "UNVERIFIABLE", selfCheckPassed: false })
    await shop.review()
    shop.sides.legacy = down
    expect((await retired()).verdict).toMatchObject({
      verdict: "PARITY",
      selfCheckPassed: true,
      selfCheckCitedFrom: expect.any(String),
    })
    await shop.rule("response.body.totalCents", "ignore")
    expect((await retired()).verdict.verdict).toBe("UNVERIFIABLE")
  })
})

describe("findings", () => {
  it("groups many failing fixtures into their causes", async () => {
    const faults = [wrong, () => answer({}), () => answer({ error: "x" }, {}, 500)]
    const shop = await recorded({ candidate: ({ path }) => faults[Number(path.slice(6)) % 3]!() }, 300)
    expect(
      (await shop.verify()).findings.groups.map(({ field, change, count }) => `${count} ${field} ${change}`),
    ).toEqual([
      "100 response.body.totalCents missing from the candidate",
      "100 response.body.totalCents value changed",
      "100 response.status 200 became 500",
    ])
  })

  it("names each field that a rule blinds, and counts each rule's hits", async () => {
    let clock = 1_900_000_000
    const shop = await recorded({ legacy: () => answer({ at: clock++, rate: 1.5, debug: { a: 1, b: [true] }, n: 1 }) })
    await shop.rule("response.body.at", "timestamp")
    await shop.rule("response.body.rate", "tolerance", { within: "0.01" })
    await shop.rule("response.body.debug", "ignore")
    const { coverage, ruleHits } = (await shop.verify()).findings
    expect(coverage).toEqual({
      fields: 7,
      blind: [
        { field: "response.body.at", by: "timestamp-1" },
        { field: "response.body.debug.a", by: "ignore-3" },
        { field: "response.body.debug.b[*]", by: "ignore-3" },
      ],
    })
    expect(ruleHits).toEqual({ "timestamp-1": 20, "tolerance-2": 0, "ignore-3": 0 })
  })
})

describe("shrinking", () => {
  it("drops each parameter, header and member that the divergence does not need", async () => {
    const quote =
      (discount: number): Rig["legacy"] =>
      (request) => {
        const applies = request.path.includes("eu=1") && request.body.length > 0 && jsonIn(request).cart?.coupon
        return answer({ total: applies ? 100 - discount : 100 })
      }
    const shop = rig({ legacy: quote(10), candidate: quote(11) })
    await shop.record((send) =>
      send("GET /quote?a=1&eu=1&b=2", { note: "x", cart: { size: 3, coupon: "TEN" } }, { "X-Trace": "1" }),
    )
    const [first, second] = [await shop.verify(), await shop.verify()]
    expect(first.minimized).toMatchObject({
      steps: [
        {
          path: "/quote?eu=1",
          headers: [["Content-Type", "application/json"]],
          body: { text: '{"cart":{"coupon":"TEN"}}' },
        },
      ],
      difference: { legacy: "90", candidate: "89" },
    })
    expect(second.minimized).toEqual(first.minimized)
  })

  const counter = (limit: number): Rig["legacy"] => {
    let count = 0
    return ({ path }) =>
      answer({ count: path === "/reset" ? (count = 0) : path === "/add" ? Math.min(++count, limit) : -1 })
  }
  const scenario = times(7, (n) => (n % 3 === 0 ? "POST /add" : "POST /other"))

  it("drops the steps of a scenario where both sides can be reset", async () => {
    const shop = rig({
      legacy: counter(9),
      candidate: counter(2),
      unit: { mutations: true },
      target: { reset: { request: "POST /reset" } },
    })
    await shop.record(scenario)
    expect((await shop.verify()).minimized).toMatchObject({
      steps: Array(3).fill({ path: "/add" }),
      dropped: ["4 earlier steps"],
    })
  })

  it("sends no write again where they cannot", async () => {
    const shop = rig({ legacy: right, candidate: wrong, unit: { mutations: true } })
    await shop.record(scenario)
    expect((await shop.verify()).minimized).toMatchObject({ shrunk: false, why: expect.stringContaining("reset hook") })
    expect(shop.seen.candidate).toHaveLength(7)
  })
})
