import { execFile } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { promisify } from "node:util"
import { afterAll, beforeAll, expect, it } from "vitest"
import manifest from "../../package.json" with { type: "json" }
import { blocksOf } from "../support/pages.ts"
import { Project } from "../support/project.ts"
import { json, serve } from "../support/servers.ts"

const PATIENCE = 300_000
const home = fs.mkdtempSync(path.join(os.tmpdir(), "harness-install-"))
const checkout = path.join(home, "parity-harness")

/** A user's shell: no compiler, and nothing of this checkout's npm run. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(?!config_(registry|cache))|HARNESS_|GITHUB_|NODE_PATH)/.test(name),
    ),
  ),
  PATH: process.env
    .PATH!.split(":")
    .filter((folder) => !folder.endsWith("node_modules/.bin"))
    .join(":"),
  CC: "false",
  CXX: "false",
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  // Were the package missing, npx would fetch a stranger's of the executable's name.
  npm_config_yes: "false",
}

async function shell(cwd: string, script: string) {
  fs.mkdirSync(cwd, { recursive: true })
  const {
    stdout,
    stderr,
    code = 0,
  } = await promisify(execFile)("bash", ["--norc", "-euo", "pipefail", "-c", script], { cwd, env }).catch(
    (error) => error,
  )
  expect(code, `${script}\n${stdout}${stderr}`).toBe(0)
  return stdout as string
}

/** Runs a page's commands in an empty folder beside the checkout, against two servers that differ only by their clocks. */
async function follow(folder: string, script: string) {
  let tick = Date.now()
  const service = () =>
    serve(({ path }) => json({ path, servedAt: new Date(tick++) }, { status: path.endsWith("999") ? 404 : 200 }))
  const [legacy, candidate] = [await service(), await service()]
  return shell(
    path.join(home, folder),
    script.replaceAll("http://127.0.0.1:4001", legacy.url).replaceAll("http://127.0.0.1:4002", candidate.url),
  )
}

/** A typed configuration, the decision threads and the library, as a consumer uses them. */
async function useLibrary(folder: string) {
  const project = new Project(path.join(home, folder, "promotions"))
  project.write("rules.ts", "export default (event: { id: string }) => ({ admitted: true, effects: [event.id] })")
  project.write("corpus.ndjson", '{"id":"one"}\n')
  project.write(
    "harness.config.ts",
    `import { defineConfig, REASONS } from "parity-harness"
     const legacy = { decide: "rules.ts", version: REASONS[0] }
     export default defineConfig({ adapters: { a: { legacy, candidate: { decide: "rules.ts", sources: ["rules.ts"] }, units: { u: {} } } } })
     // @ts-expect-error
     defineConfig({ adaptors: {} })`,
  )
  project.write(
    "verify.mjs",
    `import * as Effect from "effect/Effect"
     import { findUnit, liveLayer, verify, Workspace } from "parity-harness"
     const unit = Effect.flatMap(Workspace, ({ settings }) => findUnit(settings, "a", "u"))
     const { verdict } = await Effect.runPromise(Effect.provide(Effect.flatMap(unit, (u) => verify(u)), liveLayer()))
     console.log("library:", verdict.verdict)`,
  )
  const printed = await shell(
    project.root,
    `PATH=../node_modules/.bin:$PATH
     harness mask approve a u --by test --reason made-up
     harness record a u --from corpus.ndjson
     node verify.mjs
     "${path.resolve("node_modules/.bin/tsc")}" --noEmit --strict --module nodenext harness.config.ts verify.mjs --allowJs`,
  )
  expect(printed).toContain("library: PARITY")
}

beforeAll(async () => {
  const files = (await shell(".", "git ls-files -z --cached --others --exclude-standard"))
    .split("\0")
    .filter(fs.existsSync)
  for (const file of files) fs.cpSync(file, path.join(checkout, file))
  await shell(
    checkout,
    "git init --quiet && git add . && git -c user.name=test -c user.email=test@example.com commit --quiet --message all",
  )
  fs.symlinkSync(path.resolve("node_modules"), path.join(checkout, "node_modules"))
  await shell(checkout, "npm pack")
}, PATIENCE)

afterAll(() => fs.rmSync(home, { recursive: true, force: true }), PATIENCE)

it(
  "the tutorial leads from the packed file to PARITY, and the library works there",
  { timeout: PATIENCE },
  async () => {
    const script = blocksOf("docs/tutorial.md", "sh").join("")
    expect(script.match(/\bharness /g)!.length).toBeLessThanOrEqual(6)
    const printed = await follow("tutorial", script)
    for (const shown of blocksOf("docs/tutorial.md", "text")) expect(printed).toContain(shown)
    expect(printed).toContain("PARITY (100%")
    await useLibrary("tutorial")
    // A Temporal worker reads it from beside the executable.
    expect(fs.existsSync(path.join(home, "tutorial/node_modules/parity-harness/dist/bin/workflow.js"))).toBe(true)
  },
)

it("the README's commands work, or are CI's own steps", { timeout: PATIENCE }, async () => {
  const ci = fs.readFileSync(".ci/run", "utf8")
  const isStep = (command: string) =>
    command === ".ci/run" ||
    command === "npm pack" ||
    (/^npm (ci|test|run)\b/.test(command) && ci.includes(` ${command}`))
  const lines = blocksOf("README.md", "sh").join("").split("\n")
  const own = lines.filter(
    (line) =>
      !line
        .replace(/\s+#.*/, "")
        .split(" && ")
        .every(isStep),
  )
  expect(lines).toContain("npm ci && npm run demo")
  await follow("readme", own.join("\n"))
})

it("installs from a git URL", { timeout: PATIENCE }, async () => {
  const printed = await shell(
    path.join(home, "git"),
    `npm init --yes && npm install git+file://${checkout} && npx harness --version`,
  )
  expect(printed.trimEnd().split("\n").at(-1)).toBe(manifest.version)
  await useLibrary("git")
})
