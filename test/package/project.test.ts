import { spawnSync } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import { expect, it } from "vitest"
import manifest from "../../package.json" with { type: "json" }
import { placesOf } from "../../src/adapters/config/shape.ts"
import { inMebibytes, LIMITS } from "../../src/kernel/model/limits.ts"
import { REASONS } from "../../src/kernel/model/reason.ts"
import { HARNESS_VERSION } from "../../src/kernel/model/version.ts"
import { Settings } from "../../src/kernel/settings/settings.ts"
import { Project } from "../support/project.ts"

const page = (name: string) => fs.readFileSync(`docs/${name}.md`, "utf8")

it("reports package.json's version", () => {
  expect(HARNESS_VERSION).toBe(manifest.version)
})

it("documents the closed list of reasons", () => {
  expect([...page("reasons").matchAll(/^\| `([A-Z_]+)` \|/gm)].map(([, reason]) => reason)).toEqual(REASONS)
})

it("documents every setting", () => {
  const code = page("configuration")
    .match(/`[^`\n]+`/g)!
    .join(" ")
  const keys = new Set(placesOf(Settings.ast).map((place) => place.at(-1)!))
  expect([...keys].filter((key) => !new RegExp(`\\b${key}\\b`).test(code))).toEqual([])
})

it("documents the limits as they are set", () => {
  expect(page("limits")).toContain(`| A body, on the wire | ${inMebibytes(LIMITS.bodyBytes)} |`)
  expect(page("limits")).toContain(`| Nesting in JSON or XML | ${LIMITS.nesting.toLocaleString("en")} levels |`)
  expect(page("limits")).toContain(
    `| A JSON traffic file that is read whole | ${inMebibytes(LIMITS.trafficFileBytes)} |`,
  )
})

it("has a linter that refuses a wrong import direction, and an impure comparison", () => {
  const refused = {
    "src/kernel/stages/lab.ts": 'export { a } from "../../lab/a.ts"',
    "src/kernel/model/cli.ts": 'export const a = import("../../cli/a.ts")',
    "src/lab/replay/evidence.ts": 'export { a } from "../../evidence/a.ts"',
    "src/adapters/config/lab.ts": 'export { a } from "../../lab/a.ts"',
    "src/evidence/bundle/adapters.ts": 'export { a } from "../../adapters/a.ts"',
    "src/kernel/compare/clock.ts": "export const a = Date.now()",
    "src/kernel/judge/random.ts": "export const a = Math.random()",
    "src/kernel/value/locale.ts": 'export const a = "a".localeCompare("b")',
    "src/kernel/rules/environment.ts": "export const a = process.env",
    "src/kernel/formats/file.ts": 'export { readFileSync } from "node:fs"',
  }
  const allowed = {
    "src/lab/replay/kernel.ts": 'export { a } from "../../kernel/a.ts"',
    "src/cli/lab.ts": 'export { a } from "../lab/a.ts"',
    "src/kernel/stages/clock.ts": "export const a = Date.now()",
  }
  const project = new Project()
  for (const [file, code] of Object.entries({ ...refused, ...allowed })) project.write(file, code)
  project.write(".oxlintrc.json", fs.readFileSync(".oxlintrc.json"))
  const { stdout } = spawnSync(path.resolve("node_modules/.bin/oxlint"), ["--format", "json"], {
    cwd: project.root,
    encoding: "utf8",
  })
  const found = JSON.parse(stdout).diagnostics.filter(({ code }) => code.includes("no-restricted"))
  expect(found.map(({ filename }) => filename).sort()).toEqual(Object.keys(refused).sort())
})
