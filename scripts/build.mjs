// Builds dist/: the bundled executable and the typed library.
import { execSync } from "node:child_process"
import { chmodSync, rmSync } from "node:fs"
import { bundle } from "./bundle.mjs"

rmSync("dist", { recursive: true, force: true })
await bundle("dist/bin")
chmodSync("dist/bin/harness.js", 0o755)
execSync("tsc -p tsconfig.lib.json", { stdio: "inherit" })
