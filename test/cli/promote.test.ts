import fs from "node:fs"
import { expect, it } from "vitest"
import { Project, shop } from "../support/project.ts"
import { json, serve } from "../support/servers.ts"
import { TOKEN } from "../support/work-ledger.ts"

it("an agent with no database goes from DIVERGED through triage to a promotion", async () => {
  const tasks = await serve({ status: 400 })
  const { project, candidate, record, verify } = await shop({
    legacy: json({ total: 1 }),
    candidate: json({ total: 2 }),
  })
  await record()
  expect((await verify()).verdict).toBe("DIVERGED")

  const office = new Project()
  office.configure({
    adapters: {},
    trustedKeys: [project.path(".harness/keys/signing.pub")],
    workLedger: { token: TOKEN },
  })
  const server = office.start(["work-ledger", "serve", "--listen", "127.0.0.1:0"])
  const [, url] = await server.says(/Serving at (\S+)/)
  const config = JSON.parse(project.read("harness.config.ts").replace("export default", ""))
  project.configure({ ...config, workLedger: { url, token: TOKEN }, triage: { webhook: tasks.url } })

  const { stdout, stderr } = await project.run("verify", "shop", "items", "--ci")
  const { verdictId } = JSON.parse(stdout)
  expect(stderr).toMatch(/Questions are waiting for the triage webhook/)
  const [{ id }] = (await project.ci("triage", "list")).questions
  expect((await project.must("triage", "list", "shop")).stdout).toContain(`${id}  shop/items  response.body.total`)
  expect(await project.run("triage", "send")).toMatchObject({ code: 3, stderr: expect.stringMatching(/answered 400/) })
  tasks.behaviour = {}
  expect(await project.ci("triage", "send")).toEqual({ code: 0, delivered: 1 })
  expect((await project.run("triage", "decide", id, "acceptable", "--reason", " ")).code).toBe(3)
  expect((await project.run("triage", "decide", "q-0", "acceptable", "--reason", "Fine")).stderr).toMatch(
    /no question "q-0"/,
  )
  await project.must("triage", "decide", id, "acceptable", "--reason", "Fine", "--by", "test")
  expect((await project.must("triage", "list", "--all")).stdout).toMatch(
    /decided acceptable by test: Fine[^]*No question is open/,
  )
  expect(await project.ci("promote", "shop", "items")).toMatchObject({
    code: 1,
    promoted: false,
    reason: "DIVERGED",
    verdictId,
  })

  candidate.behaviour = json({ total: 1 })
  project.write("rewrite/main.js", "// two\n")
  await verify()
  expect((await project.must("promote", "shop", "items")).stdout).toMatch(/^✓ shop\/items is promoted on v-/)

  server.child.kill("SIGINT")
  expect((await server.done).code).toBe(0)
  expect(await project.run("promote", "shop", "items", "--ci")).toMatchObject({ code: 3, stdout: "" })
  const bundles = fs.readdirSync(project.path(".harness/bundles")).length
  expect(await project.run("verify", "shop", "items", "--ci")).toMatchObject({ code: 3, stdout: "" })
  expect(fs.readdirSync(project.path(".harness/bundles"))).toHaveLength(bundles + 1)

  await office.must("work-ledger", "export", "--out", "all.ndjson")
  const replay = ["--fixture", "all.ndjson", "--connection", "file:copy.db", "--report", "r.json", "--max-p95", "60000"]
  expect(await office.ci("work-ledger", "replay", ...replay)).toMatchObject({ status: "pass", eventsWritten: 6 })
})
