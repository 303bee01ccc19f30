import { expect, it } from "vitest"
import { desk } from "../evidence/retention/desk.ts"
import { fixtureAt, freezeSet } from "../support/fixture-sets.ts"
import { Project } from "../support/project.ts"
import { serve } from "../support/servers.ts"

const configuration = (url: string) => `
const attach = async (sink) => {
  for (const id of ["7", "acct-1007"]) sink.message({ destination: "erased", body: JSON.stringify({ id }) })
  return { flush: async () => {} }
}
export default { adapters: { shop: {
  legacy: { url: "${url}", effects: { bus: { kind: "custom", tap: { attach } } } },
  candidate: { url: "${url}", sources: ["*"] },
  units: { items: {} },
  erasure: { tap: "bus", topic: "/topic/erased", subjects: ["id"] },
} } }`

it("erases for each event until it is stopped, and owns up to one that it could not use", async () => {
  const at = desk()
  await at.run(freezeSet([[fixtureAt("/accounts/acct-1007"), fixtureAt("/accounts/7")]]))
  const project = new Project(at.root)
  project.write("harness.config.ts", configuration((await serve({})).url))
  const { child, says, done } = project.start(["fixtures", "erase", "--on-event", "shop", "--ci"])
  await says(/Erased 1 fixture/)
  child.kill("SIGTERM")
  const { code, stdout, stderr } = await done
  expect({ code, ...JSON.parse(stdout) }).toEqual({ code: 2, erased: 1, incomplete: 1, fixtures: 1 })
  expect(stderr).not.toContain("acct-1007")
  expect(at.holding("/accounts/acct-1007")).toEqual([])
})
