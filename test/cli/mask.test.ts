import { FastCheck as fc } from "effect"
import fs from "node:fs"
import path from "node:path"
import { gunzipSync } from "node:zlib"
import { describe, expect, it } from "vitest"
import { leaksIn, plantedExchange } from "../support/planting.ts"
import { Project, shop } from "../support/project.ts"
import { json, type Seen } from "../support/servers.ts"

describe("harness mask approve", () => {
  const configured = (masking?: object) => {
    const project = new Project()
    const targets = { legacy: { url: "http://127.0.0.1:1" }, candidate: { url: "http://127.0.0.1:2", sources: ["*"] } }
    project.configure({
      adapters: {
        shop: { ...targets, units: { items: { classes: { items: ["GET /item"], search: ["GET /find"] } } }, masking },
      },
    })
    return project
  }
  const approve = (name: string, reason = "reviewed") => [
    "mask",
    "approve",
    "shop",
    name,
    "--by",
    "test",
    "--reason",
    reason,
  ]

  it("shows what is signed, adds one line, and names the next step", async () => {
    const project = configured({ exempt: [{ field: "supportEmail", reason: "published" }] })
    const { stdout } = await project.must(...approve("items"))
    expect(stdout).toContain("Not masked: supportEmail (published)")
    expect(stdout).toContain("Next: harness mask approve shop search")
    expect(await project.ci(...approve("search"), "--keep-binary")).toMatchObject({ code: 0, keepBinary: true })
    const lines = project.read("fixtures/shop/sign-offs.jsonl").trim().split("\n")
    expect(lines.map((line) => JSON.parse(line))).toMatchObject([
      { version: 1, class: "items", by: "test", reason: "reviewed", keepBinary: false },
      { class: "search" },
    ])
  })

  it.each([
    [undefined, approve("serch"), /Did you mean search/],
    [undefined, approve("items", " "), /needs --reason/],
    [{ fields: ["a["] }, approve("items"), /names no field/],
  ])("refuses bad input and writes nothing: %j %j", async (masking, args, message) => {
    const project = configured(masking)
    expect(await project.run(...args)).toMatchObject({ code: 3, stdout: "", stderr: expect.stringMatching(message) })
    expect(fs.existsSync(project.path("fixtures"))).toBe(false)
  })
})

describe("through the executable", () => {
  it("planted secrets stand in no byte that is written or printed", async () => {
    const [recorded, rewritten] = [1, 2].map((seed) => fc.sample(plantedExchange, { seed, numRuns: 150 }))
    const answering = (odd: typeof recorded) => (seen: Seen) => {
      const at = Number(seen.headers["x-case"])
      const { request, response } = recorded![at]!
      const isIntact = seen.path === request.path && seen.body.equals(request.body)
      return isIntact ? (at % 2 === 0 ? response : odd![at]!.response) : json({}, { status: 400 })
    }
    const { project, record } = await shop({
      legacy: answering(recorded),
      candidate: answering(rewritten),
      unit: { mutations: true },
    })
    const summary = await record(async (send) => {
      for (const [at, { request }] of recorded!.entries()) {
        await send({ ...request, method: "POST", headers: { ...request.headers, "X-Case": at } })
      }
    })
    const verified = await project.run("verify", "shop", "items", "--ci")
    const verdict = JSON.parse(verified.stdout)
    expect(verdict).toMatchObject({ verdict: "DIVERGED", selfCheckPassed: true, parityRate: 0.5 })
    const printed = [
      summary,
      verified,
      await project.run("explain", verdict.verdictId),
      await project.must("fixtures", "scan"),
    ]

    const files = fs
      .readdirSync(project.root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
    const written = files.map(({ parentPath, name }) => {
      const bytes = fs.readFileSync(path.join(parentPath, name))
      return (bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes).toString()
    })
    const everything = [JSON.stringify(printed), ...written].join("\n")
    expect(new Set(everything.match(/masked_\w+/g)).size).toBeGreaterThan(1000)
    const planted = [...recorded!, ...rewritten!].flatMap(({ secrets }) => secrets)
    expect(leaksIn(everything, planted)).toEqual([])
  })

  it("another key makes the unit UNVERIFIABLE before anything is sent", async () => {
    const { project, record, candidate } = await shop({ legacy: json({ email: "ines@mail.example" }) })
    await record()
    const { stdout } = await project.start(["verify", "shop", "items", "--ci"], { HARNESS_MASK_KEY: "k".repeat(32) })
      .done
    expect(JSON.parse(stdout)).toMatchObject({ verdict: "UNVERIFIABLE", unverifiableReason: "MASK_KEY_UNAVAILABLE" })
    expect(candidate.seen).toEqual([])
  })
})
