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
