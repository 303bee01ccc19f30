import { spawn } from "node:child_process"
import { randomBytes } from "node:crypto"
import { once } from "node:events"
import fs from "node:fs"
import { expect, it, onTestFinished } from "vitest"
import { installed } from "../support/daemon.ts"
import { Project, shop } from "../support/project.ts"
import { json } from "../support/servers.ts"

const KIB = 1024
const RECORD = "record shop items --from traffic.sh"
const VERIFY = "verify shop items"

/** A shell that sees the workspace through `mount`, and runs the harness there. */
async function sandbox(project: Project, ...mount: string[]) {
  const output = new Project()
  const binds = ["--ro-bind", "/", "/", "--dev", "/dev", "--bind", output.root, output.root]
  const command = ["--unshare-user", "--die-with-parent", ...binds, ...mount, "--chdir", project.root, "sh"]
  const shell = spawn(installed("/usr/bin/bwrap"), command, { stdio: ["pipe", "pipe", "inherit"] })
  onTestFinished(() => void shell.kill("SIGKILL"))
  const numberFrom = async (line: string) => {
    shell.stdin.write(`${line}\n`)
    return Number.parseInt((await once(shell.stdout, "data"))[0])
  }
  const harness = `"${process.execPath}" "${process.env.HARNESS_BIN}"`
  return {
    /** The way to the workspace from outside. */
    root: `/proc/${await numberFrom("echo $$")}/root${project.root}`,
    async run(args: string) {
      const code = await numberFrom(
        `${harness} ${args} --ci </dev/null >${output.path("1")} 2>${output.path("2")}; echo $?`,
      )
      return { code, stdout: output.read("1"), stderr: output.read("2") }
    },
  }
}

async function workspace() {
  const filler = randomBytes(6 * KIB).join(" ")
  const { project } = await shop({ legacy: ({ path }) => json({ path, filler }) })
  project.write("traffic.sh", Array.from({ length: 20 }, (_, n) => `curl http://localhost/items/${n}\n`).join(""))
  return project
}

const refusal = (cause: RegExp) => ({ code: 3, stdout: "", stderr: expect.stringMatching(cause) })

it("fails clearly wherever the disk fills, and succeeds once there is room", async () => {
  const project = await workspace()
  const { root, run } = await sandbox(project, "--size", String(4096 * KIB), "--tmpfs", project.root)
  fs.cpSync(project.root, root, { recursive: true })
  const leave = (room: number) => {
    fs.rmSync(`${root}/filler`, { force: true })
    const { bavail, bsize } = fs.statfsSync(root)
    fs.writeFileSync(`${root}/filler`, Buffer.alloc(Math.max(0, bavail * bsize - room)))
  }
  /** Gives the command more room each time, so that it fails later each time, until it does not. */
  const squeezed = async (args: string) => {
    for (let room = 0; ; room = room * 2 || 16 * KIB) {
      leave(room)
      const ended = await run(args)
      if (ended.code === 0 && room > 0) return JSON.parse(ended.stdout)
      expect(ended).toEqual(refusal(/ENOSPC|disk is full|disk I\/O/))
      expect(ended.stderr).not.toContain("defect")
    }
  }
  expect(await squeezed(RECORD)).toMatchObject({ fixtures: 20 })
  expect(await squeezed(VERIFY)).toMatchObject({ verdict: "PARITY", sampleSize: 20 })
  leave(Infinity)
  for (const bundle of fs.readdirSync(`${root}/.harness/bundles`)) {
    expect(await run(`audit .harness/bundles/${bundle}`)).toMatchObject({ code: 0 })
  }
  expect(fs.readdirSync(`${root}/.harness/staging`)).toEqual([])
}, 120_000)

it("refuses to record or verify in a read-only workspace, and verifies when only fixtures/ is", async () => {
  const project = await workspace()
  await project.must(...RECORD.split(" "))
  const frozen = await sandbox(project)
  for (const args of [RECORD, VERIFY]) {
    const ended = await frozen.run(args)
    expect(ended).toEqual(refusal(/EROFS/))
    expect(ended.stderr).not.toContain("defect")
  }
  const checkout = await sandbox(project, "--bind", project.path(".harness"), project.path(".harness"))
  expect(await checkout.run(RECORD)).toEqual(refusal(/EROFS/))
  expect(await checkout.run(VERIFY)).toMatchObject({ code: 0 })
})
