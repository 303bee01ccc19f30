import { Effect } from "effect"
import fs from "node:fs"
import { expect, it } from "vitest"
import { hashSources } from "../../../src/adapters/config/sources.ts"
import { Project } from "../../support/project.ts"

function rewrite() {
  const project = new Project()
  for (const file of ["src/a.js", "src/.env.example", "src/[id]/b.js", "shared/c.js", "shared/lib/d.js"])
    project.write(file, file)
  fs.symlinkSync("../shared/c.js", project.path("src/linked.js"))
  fs.symlinkSync("../shared/lib", project.path("src/lib"))
  project.write("shared/lib2/e.js", "e")
  fs.symlinkSync("../lib2", project.path("shared/lib/more"))
  return project
}

const hash = (project: Project, ...patterns: string[]) =>
  Effect.runPromise(Effect.catchAll(hashSources(project.root, patterns), ({ message }) => Effect.succeed(message)))

const move = (from: string, to: string) => (project: Project) => fs.renameSync(project.path(from), project.path(to))
const edit = (file: string) => (project: Project) => project.write(file, "changed")

it.each([
  ["a byte", edit("src/a.js")],
  ["a name", move("src/a.js", "src/z.js")],
  ["a dotfile", edit("src/.env.example")],
  ["a file in a folder named like a pattern", edit("src/[id]/b.js")],
  ["a new empty file", (project: Project) => project.write("src/empty", "")],
  ["the file behind a link", edit("shared/c.js")],
  ["a file in a linked folder", edit("shared/lib/d.js")],
  ["a file behind a link in a linked folder", edit("shared/lib2/e.js")],
  ["a file with a line break in its name", edit("src/Icon\r")],
  ["a file in a folder with a line break in its name", edit("src/a\nb\u2028/c.js")],
])("changes with %s", async (_, change) => {
  const project = rewrite()
  const before = await hash(project, "src/**")
  change(project)
  const after = await hash(project, "src/**")
  expect(after).toMatch(/[0-9a-f]{64}$/)
  expect(after).not.toBe(before)
})

it("is the same in another folder, however the patterns are spelled", async () => {
  const expected = await hash(rewrite(), "src/**")
  const project = rewrite()
  for (const patterns of [
    ["src"],
    ["src/"],
    ["./src"],
    ["./src/**"],
    ["src/**/*"],
    ["src/a.js", "src"],
    [project.path("src")],
    ["**", "!shared"],
  ]) {
    expect(await hash(project, ...patterns), patterns.join()).toBe(expected)
  }
})

it("covers the end of a large file", async () => {
  const project = rewrite()
  project.write("src/large", "a".repeat(3_000_000))
  const before = await hash(project, "src")
  project.write("src/large", `${"a".repeat(2_999_999)}b`)
  expect(await hash(project, "src")).not.toBe(before)
})

it("leaves out what the harness and git write", async () => {
  const project = rewrite()
  const before = await hash(project, ".")
  for (const file of [".harness/cache/a", "fixtures/shop/a", ".git/HEAD"]) project.write(file, "")
  expect([before, await hash(project, ".")]).toEqual([expect.stringMatching(/[0-9a-f]{64}$/), before])
})

it("reaches above the workspace, and bears a link that loops or leads nowhere", async () => {
  const project = rewrite()
  project.write("parity/harness.config.ts", "")
  fs.symlinkSync("..", project.path("src/[id]/up"))
  fs.symlinkSync("gone", project.path("src/dangling"))
  const inner = new Project(project.path("parity"))
  const before = await hash(inner, "../src")
  expect(before).toMatch(/[0-9a-f]{64}$/)
  edit("src/a.js")(project)
  expect(await hash(inner, "../src")).not.toBe(before)
})

it.each([[["lib/**"]], [["src/**", "lib/**"]], [["src/**", "!src"]], [["!src"]], [[""]]])(
  "refuses %j, of which one matches no file",
  async (patterns) => {
    expect(await hash(rewrite(), ...patterns)).toMatch(/pattern ".*" matches no file/)
  },
)

it("refuses a folder that it cannot list, unless a pattern excludes it", async () => {
  const project = rewrite()
  const before = await hash(project, "src")
  fs.mkdirSync(Buffer.concat([Buffer.from(project.path("src/caf")), Buffer.from([0xe9])]))
  expect(await hash(project, "src")).toMatch(/cannot all be read.*src\/caf.*\nGive it a name in UTF-8/)
  expect(await hash(project, "src", "!src/caf*")).toBe(before)
})
