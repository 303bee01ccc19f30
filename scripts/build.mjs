// Builds dist/: the bundled executable and the typed library.
import { execSync } from "node:child_process"
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { bundle } from "./bundle.mjs"

rmSync("dist", { recursive: true, force: true })
await bundle("dist/bin")
chmodSync("dist/bin/harness.js", 0o755)
// Checking is `npm run typecheck`'s job, and would slow every install.
execSync("tsc -p tsconfig.lib.json --noCheck", { stdio: "inherit" })

// The declarations name Buffer, and TypeScript 7 loads Node's types only when asked to.
const types = "dist/lib/index.d.ts"
writeFileSync(types, `/// <reference types="node" />\n${readFileSync(types, "utf8")}`)
