import { Effect } from "effect"
import { execFileSync } from "node:child_process"
import fs from "node:fs"
import { expect, it } from "vitest"
import { workspaceLayer } from "../../../src/adapters/config/workspace.ts"
import { Workspace } from "../../../src/kernel/services/workspace.ts"
import { Project } from "../../support/project.ts"

const OBJECT = `{
  adapters: {
    shop: {
      legacy: { url: "http://127.0.0.1:1", version: "größer" },
      candidate: { url: "http://127.0.0.1:2", sources: ["src/**"] },
      units: { items: {} },
    },
  },
}`
const CLEAN = `export default ${OBJECT}\n`

function projectWith(config: string | Buffer) {
  const project = new Project()
  project.write("harness.config.ts", config)
  return project
}

/** The settings, or the refusal's text. */
const load = (start: string) =>
  Effect.runPromise(
    Effect.match(Effect.provide(Workspace, workspaceLayer(start)), {
      onSuccess: ({ settings }) => settings,
      onFailure: ({ message }) => message,
    }),
  )

const utf16 = Buffer.from(`\ufeff${CLEAN}`, "utf16le")

it.each([
  ["with a byte-order mark", `\ufeff${CLEAN}`],
  ["as UTF-16", utf16],
  ["as big-endian UTF-16", Buffer.from(utf16).swap16()],
  ["with CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["with no-break spaces", CLEAN.replaceAll("  ", "\u00a0\u00a0")],
  ["with module.exports", `module.exports = ${OBJECT}`],
  ["with types and await", `const config: object = await ${OBJECT}\nexport default config satisfies object`],
  [
    "with defineConfig, though the package is not installed there",
    `import { defineConfig } from "parity-harness"\nexport default defineConfig(${OBJECT})`,
  ],
])("reads a configuration written %s", async (_, config) => {
  expect(await load(projectWith(config).root)).toMatchObject({
    adapters: { shop: { legacy: { version: "größer" }, threshold: 100 } },
  })
})

it("loads the installed library for any other name", async () => {
  const project = projectWith(
    `import { units } from "parity-harness"\n${CLEAN.replace("units: { items: {} }", "units")}`,
  )
  expect(await load(project.root)).toContain("Cannot find module 'parity-harness'")
  const installed = projectWith(project.read("harness.config.ts"))
  installed.write("node_modules/parity-harness/index.js", "exports.units = { carts: {} }")
  expect(await load(installed.root)).toHaveProperty("adapters.shop.units.carts")
})

it("is found from a folder below", async () => {
  const project = projectWith(CLEAN)
  project.write("a/b/c", "")
  expect(await load(project.path("a/b"))).toHaveProperty("adapters.shop")
})

it.each([
  ['// one\nexport default {\n  token: "s3cr3t" next: 1 }', 'does not load, at line 3: Unexpected token, expected ","'],
  ["type A = 1\n\nexport default { token: s3cr3t }", "does not load, at line 3: a name there is not defined."],
  ['import "./gone.ts"', "does not load, at line 1: Cannot find module './gone.ts'\nMend"],
  ['import "./parts/shop.ts"', "does not load, at line 2 of parts/shop.ts: Unexpected token"],
  [`export const config = ${OBJECT}`, "has no default export."],
  ["", "has no default export."],
])("says where %j fails", async (config, expected) => {
  const project = projectWith(config)
  project.write("parts/shop.ts", "\nexport default {{")
  const refusal = await load(project.root)
  expect(refusal).toContain(`harness.config.ts ${expected}`)
  expect(refusal).not.toContain("s3cr3t")
})

it("sees an edit, though the compiled form is cached", async () => {
  const project = projectWith(CLEAN)
  await load(project.root)
  project.write("harness.config.ts", CLEAN.replace("items", "carts"))
  expect(await load(project.root)).toHaveProperty("adapters.shop.units.carts")
})

it("keeps its cache out of git, even when the configuration is refused", async () => {
  const project = projectWith("export default { adapters: 1 as number }")
  await load(project.root)
  expect(fs.readdirSync(project.path(".harness/cache"))).not.toEqual([])
  const git = (...args: string[]) => execFileSync("git", args, { cwd: project.root, encoding: "utf8" })
  git("init", "--quiet")
  expect(git("status", "--porcelain")).toBe("?? harness.config.ts\n")
})

it("sends what a configuration prints to stderr", async () => {
  const project = projectWith(`console.log("one"); process.stdout.write("two")\n${CLEAN}`)
  const { stdout, stderr } = await project.must("normalize", "list", "--ci")
  expect([JSON.parse(stdout).adapters.length, stderr]).toEqual([1, "one\ntwo"])
})

it.each(["process.exit(0)", "process.exit(1)", "await new Promise(() => {})"])(
  "gives no verdict after %s",
  async (line) => {
    expect(await projectWith(`${line}\n${CLEAN}`).run("verify", "shop", "items", "--ci")).toEqual({
      code: 3,
      stdout: "",
      stderr: expect.stringContaining("the process ended before the command did"),
    })
  },
)
