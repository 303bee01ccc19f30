import { Effect } from "effect"
import fs from "node:fs"
import { expect, it } from "vitest"
import { changesSince } from "../../../src/adapters/git/changes.ts"
import { touched } from "../../../src/adapters/git/touched.ts"
import { commitAll, gitIn } from "../../support/git.ts"
import { Project } from "../../support/project.ts"

const FILES = ["src/main.js", "src/.env", "src/gen/deep/made.js", "src/née \t[1].js", "lib/other.js", "../shared/a.js"]

/** A workspace in `app`, below the root of a repository, on a branch that starts at `main`. */
function repository() {
  const top = new Project()
  const app = new Project(top.path("app"))
  for (const file of [...FILES, "fixtures/set.json"]) app.write(file, file)
  top.write(".gitignore", "dist/\n*.log\n")
  commitAll(top.root)
  const git = gitIn(top.root)
  git("switch", "-c", "work")
  const state = (patterns: string[], root = app.root) =>
    Effect.runPromise(Effect.flatMap(changesSince(root, "main"), (changes) => touched(root, patterns, changes)))
  return { top, app, git, state }
}

const refusal = async (folder: string, ref: string) =>
  (await Effect.runPromise(Effect.flip(changesSince(folder, ref)))).message

it.each<[string, (repo: ReturnType<typeof repository>) => unknown]>([
  ["a commit", ({ app, top }) => [app.write("src/main.js", "new"), commitAll(top.root)]],
  ["an edit", ({ app }) => app.write("src/.env", "new")],
  ["an untracked file", ({ app }) => app.write("src/new/file.js", "new")],
  ["a deletion", ({ app }) => fs.rmSync(app.path("src/née \t[1].js"))],
  ["a move away", ({ git }) => git("mv", "app/src/main.js", "main.js")],
])("sees %s", async (_, change) => {
  const repo = repository()
  change(repo)
  expect([await repo.state(["src/**"]), await repo.state(["lib/**"])]).toEqual(["changed", "unchanged"])
})

it("reads patterns for a deleted file as the hash does", async () => {
  const { app, state } = repository()
  app.write("../shared/kept.js", "")
  commitAll(app.path(".."))
  gitIn(app.root)("branch", "-f", "main")
  for (const file of ["src/gen/deep/made.js", "../shared/a.js", "fixtures/set.json"]) fs.rmSync(app.path(file))
  for (const patterns of [["src"], ["./src/"], ["{src,none}/**/*.js"], ["../shared/*.js"], [app.path("src")]])
    expect(await state(patterns), String(patterns)).toBe("changed")
  for (const patterns of [["src/*.js"], ["src", "!src/gen"], ["**", "!src/gen/*"]])
    expect(await state(patterns), String(patterns)).toBe("unchanged")
})

it("leaves out what the base gained since the merge base, and ignored files", async () => {
  const { top, app, git, state } = repository()
  git("switch", "main")
  app.write("src/main.js", "theirs")
  commitAll(top.root)
  git("switch", "work")
  app.write("src/debug.log", "")
  expect(await state(["src/**"])).toBe("unchanged")
})

it("follows links, to the workspace and in the sources, and enters a submodule", async () => {
  const { top, app, git, state } = repository()
  fs.symlinkSync("../../shared", app.path("src/linked"))
  fs.symlinkSync("app", top.path("alias"))
  app.write("module/code.js", "one")
  commitAll(app.path("module"))
  commitAll(top.root)
  git("branch", "-f", "main")
  const states = () => Promise.all([state(["src"]), state(["src"], top.path("alias")), state(["module/*.js"])])
  expect(await states()).toEqual(["unchanged", "unchanged", "unchanged"])
  top.write("shared/a.js", "new")
  app.write("module/code.js", "two")
  expect(await states()).toEqual(["changed", "changed", "changed"])
})

it("cannot tell for sources that git ignores, or a pattern that matches nothing", async () => {
  const { app, state } = repository()
  app.write("dist/main.js", "built")
  expect([await state(["dist/**"]), await state(["src/**", "typo/**"])]).toEqual(["unknown", "unknown"])
})

it("says why there is no merge base", async () => {
  const { top, app, git } = repository()
  for (const ref of ["mian", "", "--all", "main..work"]) expect(await refusal(app.root, ref)).toMatch(/knows no commit/)
  for (const branch of ["main", "work"]) {
    git("switch", branch)
    app.write("src/main.js", branch)
    commitAll(top.root)
  }
  const clone = new Project()
  git("clone", "--depth=1", "--no-single-branch", `file://${top.root}`, clone.root)
  expect(await refusal(clone.root, "origin/main")).toMatch(/shallow[^]*fetch-depth: 0/)
  expect(await refusal(new Project().root, "main")).toMatch(/could not ask git[^]*git checkout/)
})
