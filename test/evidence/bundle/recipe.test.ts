import { execFile } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import { expect, test } from "vitest"
import { scratchFolder, shop } from "../../support/project.ts"
import { json } from "../../support/servers.ts"

const stable = ({ verdictId, generatedAt, evidenceBundle, code, ...rest }: Record<string, unknown>) => rest

test("the recipe reproduces a past verdict after a later rule and recording, wherever the harness is", async () => {
  const { project, record, rule, verify } = await shop({
    legacy: json({ totalCents: 4899 }),
    candidate: json({ totalCents: 4901 }),
  })
  await record()
  const past = await verify()
  await rule("response.body.totalCents", "ignore")
  await record((send) => send({ path: "/later" }))

  const bin = scratchFolder()
  for (const name of ["node", "npm"])
    fs.symlinkSync(path.join(path.dirname(process.execPath), name), path.join(bin, name))
  const install = (file: string) => {
    project.write(file, `#!/bin/sh\nexec node '${process.env.HARNESS_BIN}' "$@"\n`)
    fs.chmodSync(project.path(file), 0o755)
  }
  const runRecipe = (more: NodeJS.ProcessEnv) =>
    new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
      const env = { PATH: `${bin}:/usr/bin:/bin`, HOME: bin, ...more }
      execFile(
        path.join(past.evidenceBundle, "replay-recipe.sh"),
        ["--ci"],
        { cwd: project.root, env },
        (error, stdout, stderr) => resolve({ code: error?.code, stdout, stderr }),
      )
    })
  const reproduces = async (env: NodeJS.ProcessEnv) => {
    const { code, stdout, stderr } = await runRecipe(env)
    expect(code, stderr).toBe(1)
    expect(stable(JSON.parse(stdout))).toEqual(stable(past))
  }

  expect(await runRecipe({ HARNESS_BIN: "absent" })).toMatchObject({
    code: 3,
    stdout: "",
    stderr: expect.stringContaining("not found"),
  })
  await reproduces({ HARNESS_BIN: process.env.HARNESS_BIN })
  install("tools/harness")
  await reproduces({ PATH: `${project.path("tools")}:${bin}` })
  project.write("package.json", "{}")
  install("node_modules/.bin/harness")
  await reproduces({})
})
