import { spawnSync } from "node:child_process"
import fs from "node:fs"
import { expect, it } from "vitest"
import { tool } from "./support/tools.ts"

it.each(fs.readdirSync(".github/workflows"))("%s passes actionlint", (name) => {
  const { status, stdout, stderr } = spawnSync(tool("actionlint"), [`.github/workflows/${name}`], { encoding: "utf8" })
  expect({ status, stdout, stderr }).toEqual({ status: 0, stdout: "", stderr: "" })
})
