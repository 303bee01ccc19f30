import { XMLParser } from "fast-xml-parser"
import { expect, it } from "vitest"
import { commitAll } from "../support/git.ts"
import { shop } from "../support/project.ts"
import { json, serve } from "../support/servers.ts"

it("verifies what changed, tells CI, and exits with the worst result", async () => {
  const model = await serve(json({ choices: [{ message: { content: "Rounding." } }] }))
  const collector = await serve({})
  const { project, legacy, record } = await shop({
    legacy: json('{"id":9007199254740993}'),
    candidate: json({ id: "##[error]b" }),
  })
  await record()
  const { shop: recorded } = JSON.parse(project.read("harness.config.ts").replace("export default", "")).adapters
  project.write("other/main.js", "")
  project.configure({
    adapters: {
      shop: { ...recorded, units: { unrecorded: {}, items: {} } },
      other: { ...recorded, candidate: { ...recorded.candidate, sources: ["other"] } },
    },
    advisory: { url: model.url, model: "small" },
  })
  commitAll(project.root)
  expect(await project.ci("verify", "--changed", "main")).toMatchObject({ code: 0, verdict: null, verdicts: [] })

  project.write("rewrite/new.js", "")
  const { code, stdout, stderr } = await project.start(["verify", "--changed=main", "--ci", "--junit", "out/j.xml"], {
    GITHUB_ACTIONS: "true",
    GITHUB_STEP_SUMMARY: project.path("summary.md"),
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
  }).done
  expect(code, stderr).toBe(1)
  expect(JSON.parse(stdout)).toMatchObject({
    verdict: "DIVERGED",
    unchanged: ["other/items"],
    verdicts: [{ unverifiableReason: "NO_FIXTURES" }, { unit: "items", verdict: "DIVERGED" }],
  })
  expect(stdout).toContain('"legacy":9007199254740993')
  expect(stderr).toMatch(/^::warning title=parity::⚠ shop\/unrecorded — UNVERIFIABLE \(NO_FIXTURES\) → /m)
  expect(stderr).toMatch(/^::error title=parity::✗ shop\/items — DIVERGED \(1 counterexample\) → /m)
  expect(stderr).toMatch(/^Triage: opened question q-\w+ \(response\.body\.id\)$/m)
  expect(stderr).toContain("[advisory, not verdict authority] response.body.id: Rounding.")
  expect(project.read("summary.md").match(/^### /gm)).toHaveLength(2)
  const xml = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: "" }).parse(project.read("out/j.xml"))
  expect(xml.testsuites.testsuite).toMatchObject({ tests: "3", failures: "1", errors: "1", skipped: "1" })
  const exported = collector.seen.map(({ body }) => body).join("")
  for (const stage of ["verify", "replay", "bundle"]) expect(exported).toContain(`"name":"${stage}"`)
  expect(exported).not.toMatch(/900719925474099|response\.body/)

  const again = await project.start(["verify", "shop", "items", "--changed", "main"], { GITHUB_ACTIONS: "true" }).done
  expect(again.stdout).toMatch(/Triage: duplicates question q-[^]*1 unit changed since main[^]*Next: harness explain/)
  expect(again.stdout).toContain("##\\u005berror]b")

  legacy.behaviour = json({ id: 1 })
  expect(await project.ci("verify", "shop", "--changed", "main")).toMatchObject({ code: 4, verdict: "UNVERIFIABLE" })
  for (const args of [["--changed", "mian"], ["shop"], ["shop", "items", "--junit", "rewrite"]])
    expect(await project.run("verify", ...args, "--ci")).toMatchObject({ code: 3, stdout: "" })
})
