import { expect, test } from "vitest"
import { shop } from "../../support/project.ts"
import { json } from "../../support/servers.ts"

test("record fills a .http request from legacy's earlier answer, and names what it leaves out", async () => {
  const { project, legacy } = await shop({ legacy: json({ id: "made-41" }), unit: { mutations: true } })
  project.write(
    "flow.http",
    "# @name made\nPOST /orders\n###\nGET /orders/{{made.response.body.$.id}}\n###\nGET /{{none}}\n",
  )
  const recorded = await project.ci("record", "shop", "items", "--from", "flow.http")
  expect(legacy.seen.map(({ path }) => path)).toEqual(["/orders", "/orders/made-41"])
  expect(recorded).toMatchObject({ code: 0, fixtures: 2, skipped: [{ count: 1, places: ["line 6"] }] })
})

test("record says how legacy answered, and doubts a set in which the file's successes now fail", async () => {
  const { project } = await shop({ legacy: json({}, { status: 401 }) })
  const entries = [{ request: { method: "GET", url: "/a" }, response: { status: 200 } }]
  project.write("old.har", JSON.stringify({ log: { entries } }))
  const { stdout } = await project.start(["record", "shop", "items", "--from", "old.har"]).done
  expect(stdout).toContain("Legacy answered 401 to 1.\n⚠ Every answer is an error.")
})
