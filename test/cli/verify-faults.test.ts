import fs from "node:fs"
import { Readable } from "node:stream"
import { setTimeout as sleep } from "node:timers/promises"
import { expect, it } from "vitest"
import { lasting } from "../support/executable.ts"
import { Project, shop } from "../support/project.ts"
import { json } from "../support/servers.ts"

const VERIFY = ["verify", "shop", "items", "--ci"]

const pouring = (chunk: Buffer, everyMs: number) => (_, outgoing) => {
  async function* forEver() {
    while (!outgoing.destroyed) yield sleep(everyMs, chunk)
  }
  Readable.from(forEver()).pipe(outgoing.writeHead(200, { "content-type": "application/json" }))
}

const FAULTS = {
  hangs: () => {},
  drips: pouring(Buffer.from(" "), 20),
  resets: (_, outgoing) => void outgoing.writeHead(200).write("{", () => outgoing.socket.resetAndDestroy()),
}

it("gives no verdict on the rewrite when a target hangs, drips or resets", async () => {
  const { project, legacy, candidate, record, verify } = await shop({ legacy: json({}), target: { timeoutMs: 500 } })
  await record()
  for (const [fault, behaviour] of Object.entries(FAULTS)) {
    candidate.behaviour = behaviour
    expect(await verify(), fault).toMatchObject({ code: 2, unverifiableReason: "CANDIDATE_UNREACHABLE" })
  }
  candidate.behaviour = json({})
  legacy.behaviour = FAULTS.drips
  expect(await verify()).toMatchObject({ code: 2, unverifiableReason: "LAB_BOOT_FAILED" })

  project.write("traffic.sh", "curl http://localhost/\n")
  const refused = await project.run("record", "shop", "items", "--from", "traffic.sh")
  expect(refused.stderr + refused.stdout).toContain("none came within 500 ms")
  expect((await project.ci("fixtures", "list")).sets).toHaveLength(1)
})

it("stops reading an endless body at the limit", async () => {
  const { record, verify } = await shop({ legacy: json({}), candidate: pouring(Buffer.alloc(4 << 20, " "), 0) })
  await record()
  expect(await verify()).toMatchObject({ code: 2, unverifiableReason: "UNPARSEABLE" })
})

it("gives each of several commands at once in one workspace its own whole result", async () => {
  const { project, record } = await shop({ legacy: json({}) })
  const { fixtureSetId } = await record()
  // Neither the signing key nor the work-ledger's first verdict exists yet.
  const verify = () => project.must(...VERIFY, "--fixtures", fixtureSetId)
  const [one, two] = await Promise.all([verify(), verify(), record(), project.must("fixtures", "scan")])
  expect(lasting(one.stdout)).toBe(lasting(two.stdout))
  await project.must("work-ledger", "export", "--out", "events.ndjson")
  for (const { verdictId, evidenceBundle } of [one, two].map(({ stdout }) => JSON.parse(stdout))) {
    await project.must("audit", evidenceBundle)
    expect(project.read("events.ndjson")).toContain(verdictId)
  }
  expect(fs.readdirSync(project.path(".harness/staging"))).toEqual([])
})

it("refuses to compare legacy with itself, and takes a unit as the output names it", async () => {
  const project = new Project()
  const [legacy, candidate] = [{ url: "http://127.0.0.1:1" }, { url: "http://localhost:1/", sources: ["**"] }]
  project.configure({ adapters: { shop: { legacy, candidate, units: { items: {} } } } })
  expect(await project.start(["verify", "shop/items"]).done).toMatchObject({
    code: 3,
    stdout: "",
    stderr: expect.stringContaining("legacy would be compared with itself"),
  })
})
