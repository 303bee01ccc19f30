import { rmSync } from "node:fs"
import path from "node:path"
import { bundle } from "../../scripts/bundle.mjs"

/** Tests drive an executable built from today's source, in a folder of their own so that runs may overlap. */
export default async function setup() {
  const folder = path.resolve(".build", String(process.pid))
  await bundle(folder)
  process.env.HARNESS_BIN = path.join(folder, "harness.js")
  return () => rmSync(folder, { recursive: true, force: true })
}
