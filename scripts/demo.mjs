// Records json-server, and verifies two units of its rewrite, in a workspace that is thrown away afterwards.
import { execFile } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { fileURLToPath } from "node:url"

const root = fileURLToPath(new URL("..", import.meta.url))
const bin = path.resolve(process.env.HARNESS_BIN ?? path.join(root, "dist/bin/harness.js"))
if (!fs.existsSync(bin)) {
  console.error(`${bin} is not built. Run \`npm ci\` first.`)
  process.exit(3)
}

const workspace = fs.mkdtempSync(path.join(os.tmpdir(), "parity-demo-"))
process.on("exit", () => fs.rmSync(workspace, { recursive: true, force: true }))
process.on("SIGINT", () => process.exit(130))
fs.cpSync(path.join(root, "labs/catalog"), path.join(workspace, "labs/catalog"), { recursive: true })
fs.symlinkSync(path.join(root, "node_modules"), path.join(workspace, "node_modules"))
fs.writeFileSync(
  path.join(workspace, "harness.config.ts"),
  'import catalog from "./labs/catalog/adapter.ts"\nexport default { adapters: { catalog } }\n',
)

/** Runs a command that has to exit with `expected`, and gives its output. */
const harness = (words, expected = 0) =>
  new Promise((resolve) => {
    // The DIVERGED below is meant, so it must not annotate a CI run.
    const env = { ...process.env, GITHUB_ACTIONS: "", GITHUB_STEP_SUMMARY: "" }
    execFile(process.execPath, [bin, ...words.split(" ")], { cwd: workspace, env }, (error, stdout, stderr) => {
      const code = error?.code ?? 0
      if (code === expected) return resolve(stdout.replaceAll(`${fs.realpathSync(workspace)}/`, "").trimEnd())
      console.error(`\`harness ${words}\` exited with ${code}, not ${expected}.\n${stdout}${stderr}`)
      process.exit(1)
    })
  })

const transcript = async (words, expected) => `$ harness ${words}\n${await harness(words, expected)}\n`
const recording = (unit) => `record catalog ${unit} --from labs/catalog/${unit}.http`

for (const unit of ["browse", "sort"]) await harness(`mask approve catalog ${unit} --by demo --reason made-up-data`)
const diverging = harness(recording("sort")).then(() => transcript("verify catalog sort", 1))
for (const words of [recording("browse"), "selfcheck catalog browse", "verify catalog browse"]) {
  console.log(await transcript(words))
}
process.stdout.write(await diverging)
