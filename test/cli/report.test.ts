import { expect, it } from "vitest"
import { shop } from "../support/project.ts"
import { json } from "../support/servers.ts"

const OPENAPI = `openapi: 3.0.3
info: { title: Shop, version: "1" }
paths:
  /items/{id}:
    get: { responses: { "200": { description: Found }, "404": { description: Missing } } }
  /cart:
    post: { responses: { "201": { description: Made } } }
`

it("shows what is covered, what no fixture reaches, and a pass that the code has left behind", async () => {
  const { project, record, verify } = await shop({
    legacy: json({ total: 1 }),
    adapter: { capabilities: ["items", "cart"], openapi: "api.yaml" },
  })
  project.write("api.yaml", OPENAPI)
  await record((send) => send({ path: "/items/1" }))
  const { verdictId } = await verify()

  expect((await project.ci("report")).adapters).toMatchObject([
    {
      adapter: "shop",
      coverage: { capabilities: 2, rate: 0.5 },
      units: [{ state: "covered", verdictId }, { state: "unverified" }],
      openapi: { gaps: [{ operation: "GET /items/{id}", statuses: ["404"] }, { exercised: false }] },
    },
  ])

  project.write("rewrite/main.js", "// two\n")
  const { stdout } = await project.must("report", "shop")
  expect(stdout).toMatch(/^⚠ shop — 0 of 2 capabilities covered \(0%\), 1 outdated, 1 never verified\n/)
  expect(stdout).toContain("outdated (changed since: candidate)")
  expect(stdout).toContain("GET /items/{id}: no fixture with 404\n    POST /cart: no fixture (201)")
  expect(stdout).toMatch(/Next: harness verify shop items\n$/)
  expect(await project.run("report", "shpo")).toMatchObject({ code: 3, stderr: expect.stringContaining("shop") })
})
