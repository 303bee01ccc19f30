// Builds the offline kit: the harness, work-ledger exports, their hashes and a script that replays them.
// Usage: npm run kit -- [--out DIR] [EXPORT...]
import { execFileSync } from "node:child_process"
import { createHash } from "node:crypto"
import fs from "node:fs"
import path from "node:path"
import { pipeline } from "node:stream/promises"
import { fileURLToPath } from "node:url"
import { parseArgs } from "node:util"
import { globSync } from "tinyglobby"
import { bundle } from "./bundle.mjs"

const root = fileURLToPath(new URL("..", import.meta.url))
// npm runs a script in the package's folder, wherever the user stands.
const here = process.env.INIT_CWD ?? process.cwd()

const RUN_SCRIPT = `#!/bin/sh
# Checks the kit against its hashes, then replays its fixtures. Needs Node 20.19 or later, and no network.
# Usage: run-harness.sh [OPTION...], with more options for \`harness work-ledger replay\`.
#   OUT         the folder for the report and its signature (default: ./replay)
#   CONNECTION  the database (default: a SQLite file in OUT)
set -eu
kit=$(cd "$(dirname "$0")" && pwd)
(cd "$kit" && sha256sum --check --quiet SHA256SUMS) || {
  echo "The kit does not match its hashes. Copy it again." >&2
  exit 1
}
# The harness caches its compiled code, which no hash covers.
rm -f "$kit"/harness/*.cache
mkdir -p "\${OUT:=replay}"
cd "$OUT"
exec node "$kit/harness/harness.js" work-ledger replay --fixture FIXTURES \\
  --connection "\${CONNECTION:-file:work-ledger.db}" --report harness-report.json "$@"
`

/** Copies a package that the bundle leaves out, with those that it needs. Of its native builds only this platform's are installed. */
function copyPackage(name, modules) {
  const source = path.join(root, "node_modules", name)
  fs.cpSync(source, path.join(modules, name), { recursive: true, dereference: true })
  const { dependencies, optionalDependencies } = JSON.parse(fs.readFileSync(path.join(source, "package.json"), "utf8"))
  for (const needed of Object.keys({ ...dependencies, ...optionalDependencies })) {
    if (fs.existsSync(path.join(root, "node_modules", needed))) copyPackage(needed, modules)
  }
}

async function hashLine(kit, name) {
  const hash = createHash("sha256")
  await pipeline(fs.createReadStream(path.join(kit, name)), hash)
  return `${hash.digest("hex")}  ${name}\n`
}

async function fill(kit, exports) {
  const harness = path.join(kit, "harness")
  await bundle(harness)
  fs.writeFileSync(path.join(harness, "package.json"), '{ "type": "module" }\n')
  for (const name of ["libsql", "jiti"]) copyPackage(name, path.join(harness, "node_modules"))
  fs.copyFileSync(path.join(root, "LICENSE"), path.join(kit, "LICENSE"))

  // Numbered, to keep their order and to keep two of one name apart.
  const names = (exports.length > 0 ? exports : ["work-ledger.ndjson"]).map(
    (file, index) => `fixtures/${index + 1}-${path.basename(file).replace(/[^\w.-]/g, "_")}`,
  )
  fs.mkdirSync(path.join(kit, "fixtures"))
  exports.forEach((file, index) => fs.copyFileSync(path.resolve(here, file), path.join(kit, names[index])))
  if (exports.length === 0) {
    const args = [path.join(harness, "harness.js"), "work-ledger", "export", "--out", path.join(kit, names[0])]
    execFileSync(process.execPath, args, { cwd: here, stdio: "pipe" })
    for (const cache of globSync("*.cache", { cwd: harness, absolute: true })) fs.rmSync(cache)
  }
  const script = RUN_SCRIPT.replace("FIXTURES", () => names.map((name) => `"$kit/${name}"`).join(" "))
  fs.writeFileSync(path.join(kit, "run-harness.sh"), script, { mode: 0o755 })

  let sums = ""
  for (const name of globSync("**", { cwd: kit, dot: true }).sort()) sums += await hashLine(kit, name)
  fs.writeFileSync(path.join(kit, "SHA256SUMS"), sums)
}

async function build() {
  const { values, positionals } = parseArgs({ options: { out: { type: "string" } }, allowPositionals: true })
  const out = path.resolve(here, values.out ?? "out/kit")
  if (fs.existsSync(out) && fs.readdirSync(out).length > 0) {
    throw new Error(`${out} is not empty. Remove it, or name another folder with --out.`)
  }
  const draft = `${out}.${process.pid}.partial`
  try {
    await fill(draft, positionals)
    fs.renameSync(draft, out)
  } finally {
    fs.rmSync(draft, { recursive: true, force: true })
  }
  console.log(`The kit is in ${out}. Copy the folder, then run its run-harness.sh.`)
}

await build().catch((error) => {
  console.error(`Could not build the kit: ${error.message}`)
  process.exitCode = 1
})
