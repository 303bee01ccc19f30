import { execFile } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import { promisify } from "node:util"
import { expect, it } from "vitest"
import { writeHistory } from "../../bench/work-ledger-history.ts"
import { Project } from "../support/project.ts"
import { tool } from "../support/tools.ts"

const run = (program, args, options = {}) =>
  promisify(execFile)(program, args, options).then(
    (result) => ({ code: 0, ...result }),
    (failure) => failure,
  )

it("the kit replays with no network and without this project, and refuses an altered fixture", async () => {
  const project = new Project()
  await writeHistory(project.path("it's history.ndjson"), 100)
  const build = (...args) => run(process.execPath, ["scripts/kit.mjs", ...args], { env: { INIT_CWD: project.root } })
  expect(await build("--out", "a kit", "it's history.ndjson")).toMatchObject({ code: 0 })
  expect(await build("--out", "a kit")).toMatchObject({ code: 1, stderr: expect.stringMatching(/is not empty/) })

  const sandbox = ["--unshare-net", "--ro-bind", "/", "/", "--dev", "/dev", "--tmpfs", process.cwd()]
  const inside = ["--bind", project.root, project.root, "--chdir", project.root]
  const offline = () =>
    run("bwrap", [...sandbox, ...inside, project.path("a kit/run-harness.sh"), "--max-p95", "60000"])
  expect(await offline()).toMatchObject({ code: 0, stdout: expect.stringMatching(/100 events checked/) })

  const cosign = [
    "verify-blob-attestation",
    "--key",
    ".harness/keys/signing.pub",
    "--signature",
    "harness-report.json.sig",
  ]
  const flags = [
    "--type",
    "urn:parity-harness:work-ledger-replay",
    "--insecure-ignore-tlog",
    "--new-bundle-format=false",
  ]
  expect(
    await run(tool("cosign"), [...cosign, ...flags, "harness-report.json"], { cwd: project.path("replay") }),
  ).toMatchObject({ code: 0 })

  const fixtures = project.path("a kit/fixtures")
  fs.appendFileSync(path.join(fixtures, fs.readdirSync(fixtures)[0]), "\n")
  expect(await offline()).toMatchObject({ code: 1, stderr: expect.stringMatching(/does not match its hashes/) })
})
