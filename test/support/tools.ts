import fs from "node:fs"
import os from "node:os"
import path from "node:path"

/** The path of a program that `npm run labs:setup` installs from conda-forge. A missing one fails the test. */
export function tool(condaPackage: string, program = condaPackage): string {
  const cache = process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), ".cache")
  const file = path.join(cache, "parity-harness", "tools", condaPackage, "bin", program)
  if (!fs.existsSync(file)) throw new Error(`${program} is not installed: run \`npm run labs:setup\``)
  return file
}
