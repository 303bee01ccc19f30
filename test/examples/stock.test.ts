import { execFile } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import { promisify } from "node:util"
import { expect, it } from "vitest"
import { Project } from "../support/project.ts"

const EXAMPLE = path.resolve("examples/stock")
const FILES = ["harness.config.ts", "journal-tap.ts", "verify.ts"]
const run = promisify(execFile)

it("is the code that the guide shows", () => {
  const shown = [...fs.readFileSync("docs/extending.md", "utf8").matchAll(/```ts\n([^]*?)```/g)].map(([, code]) => code)
  expect(shown).toEqual(FILES.map((file) => fs.readFileSync(path.join(EXAMPLE, file), "utf8")))
})

it("compiles against the library", async () => {
  const { stdout, code = 0 } = await run("npx", ["tsc", "-p", EXAMPLE]).catch((error) => error)
  expect({ stdout, code }).toEqual({ stdout: "", code: 0 })
})

it("verifies through its own tap and layer, and sees a dropped event", async () => {
  const project = new Project()
  for (const file of [...FILES, "legacy.mjs", "rewrite.mjs", "traffic.http"]) {
    project.write(file, fs.readFileSync(path.join(EXAMPLE, file)))
  }
  await project.must("mask", "approve", "stock", "reservations", "--by", "test", "--reason", "made-up data")
  await project.must("record", "stock", "reservations", "--from", "traffic.http")
  const tsx = [path.resolve("node_modules/.bin/tsx"), "--tsconfig", path.join(EXAMPLE, "tsconfig.json")]
  const layered = await run(process.execPath, [...tsx, path.join(EXAMPLE, "verify.ts")], { cwd: project.root })
  expect(layered.stdout).toContain("reservations is PARITY")

  project.write("rewrite.mjs", project.read("rewrite.mjs").replace(/.*stock\.exhausted.*/, ""))
  expect(await project.ci("verify", "stock", "reservations")).toMatchObject({
    code: 1,
    counterexample: { field: expect.stringContaining("events['stock.exhausted']") },
  })
})
