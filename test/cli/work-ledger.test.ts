import { execFileSync } from "node:child_process"
import { createPublicKey } from "node:crypto"
import fs from "node:fs"
import { gzipSync } from "node:zlib"
import { expect, it } from "vitest"
import { exportOf } from "../../bench/work-ledger-history.ts"
import { asPublicKey } from "../../src/evidence/signing/key.ts"
import { openAttestation } from "../../src/evidence/signing/statement.ts"
import { sha256 } from "../../src/kernel/model/hash.ts"
import { replayArgs } from "../evidence/work-ledger/contract/processes.ts"
import { Project } from "../support/project.ts"
import { call, serve } from "../support/servers.ts"

const HISTORY = [...exportOf(30)].join("")

function folderWith(history: string | Buffer = HISTORY) {
  const project = new Project()
  project.write("history.ndjson", history)
  return project
}

const REPLAY = replayArgs("file:copy.db", "history.ndjson")

it("replay needs no workspace, reads a file as it was saved, and signs its report and snapshot", async () => {
  const project = folderWith(gzipSync(`\uFEFF${HISTORY.replaceAll("\n", "\r\n")}`))
  const exporter = await serve({ body: "pg_up 1" })
  const endpoint = exporter.url.replace("//", "//me:hunter2@")
  const { code, ...report } = await project.ci(...REPLAY, "--tenant", "copy", "--metrics-endpoint", endpoint)
  expect(code).toBe(0)
  expect(JSON.parse(project.read("report.json"))).toEqual(report)
  const { merkleRoot } = JSON.parse(HISTORY.trimEnd().split("\n").at(-1))
  expect(report).toMatchObject({
    tenant: "copy",
    fixtures: ["history.ndjson"],
    eventsWritten: 30,
    merkleRoot,
    status: "pass",
  })
  for (const figure of [
    "durationSeconds",
    "latencyP50Ms",
    "latencyP95Ms",
    "projectionLagMaxSeconds",
    "cpuPercentMax",
    "memoryMbMax",
  ]) {
    expect(report[figure], figure).toBeGreaterThan(0)
  }
  expect(project.read("metrics-snapshot.prom")).toMatch(/^harness_work_ledger_replay_events_written 30$[^]*^pg_up 1$/m)
  expect(exporter.seen[0].headers.authorization).toBe(`Basic ${btoa("me:hunter2")}`)

  const key = asPublicKey(createPublicKey(project.read(".harness/keys/signing.pub")))
  const subjects = new Map(["metrics-snapshot.prom", "report.json"].map((name) => [name, sha256(project.read(name))]))
  expect(openAttestation("work-ledger-replay", project.read("report.json.sig"), [key])).toMatchObject({
    status: "trusted",
    content: { subjects, predicate: report },
  })
})

it("replay exits 1 on a mismatch, naming the line, and on a slow write", async () => {
  const altered = folderWith(HISTORY.replace('"verdict":"DIVERGED"', '"verdict":"PARITY"'))
  expect(await altered.run(...REPLAY)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/history.ndjson, line 2: .*its hash/),
  })
  expect(JSON.parse(altered.read("report.json"))).toMatchObject({ status: "fail", failure: { line: 2 } })
  expect(await folderWith().ci(...REPLAY.with(-1, "0.001"))).toMatchObject({
    code: 1,
    status: "fail",
    eventsWritten: 30,
  })
})

it("replay refuses bad usage before it makes a database, and shows no password", async () => {
  const project = folderWith()
  const refusals = [
    [replayArgs("file:copy.db", "history.ndjson", "missing.ndjson"), /missing.ndjson does not exist/],
    [replayArgs("file:copy.db", "postgres://me:hunter2@127.0.0.1/db"), /takes a file/],
    [REPLAY.with(-3, "history.ndjson"), /--report names a fixture/],
    [[...REPLAY, "--max-parallel", "0"], /from 1 to 32/],
  ] as const
  for (const [args, why] of refusals) {
    const { code, stderr } = await project.run(...args)
    expect({ code, stderr }).toEqual({ code: 3, stderr: expect.stringMatching(why) })
    expect(stderr).not.toContain("hunter2")
  }
  expect(fs.existsSync(project.path("copy.db"))).toBe(false)
})

it("serve makes a token when none is configured, never prints it, and names a port that is taken", async () => {
  const project = new Project()
  project.configure({ adapters: {} })
  const server = project.start(["work-ledger", "serve", "--listen", "127.0.0.1:0"])
  const [, url] = await server.says(/Serving at (\S+)/)
  const token = project.read(".harness/keys/work-ledger.token")
  expect((await call(url, { path: "/v1/head" })).status).toBe(401)
  expect((await call(url, { path: "/v1/head", headers: { authorization: `Bearer ${token}` } })).status).toBe(200)
  const second = await project.run("work-ledger", "serve", "--listen", new URL(url).host)
  expect(second).toMatchObject({ code: 3, stderr: expect.stringMatching(/EADDRINUSE/) })
  server.child.kill("SIGTERM")
  const { code, stdout, stderr } = await server.done
  expect(code).toBe(0)
  expect(stdout + stderr).not.toContain(token)
})

it("export replaces no database or pipe, and writes through a link", async () => {
  const project = new Project()
  project.configure({ adapters: {}, workLedger: { url: "file:work.db" } })
  project.write("backups/latest.ndjson", "")
  fs.symlinkSync("backups/latest.ndjson", project.path("link"))
  execFileSync("mkfifo", [project.path("pipe")])
  await project.must("work-ledger", "export", "--out", "link")
  expect(project.read("backups/latest.ndjson")).toContain('"events":0')
  const refusals = await Promise.all(
    ["work.db", "pipe"].map((out) => project.run("work-ledger", "export", "--out", out)),
  )
  expect(refusals).toMatchObject([
    { code: 3, stderr: expect.stringContaining("work.db is a database") },
    { code: 3, stderr: expect.stringContaining("pipe is a device or a pipe") },
  ])
})
