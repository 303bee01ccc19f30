import { execFileSync } from "node:child_process"
import { randomUUID } from "node:crypto"
import fs from "node:fs"
import { describe, expect, it, onTestFinished } from "vitest"
import { hexOf, sha256 } from "../../src/kernel/model/hash.ts"
import { answers } from "../lab/runtime/contract.ts"
import { processesWith } from "../support/processes.ts"
import { APP, sh, textAt, writeLab } from "../lab/runtime/workbench.ts"
import { Project } from "../support/project.ts"
import { serve } from "../support/servers.ts"

/** A workspace with the lab `demo`. Each process of its worker has `mark` in its command line. */
function labProject(app: object = {}, candidate = "http://127.0.0.1:1") {
  const project = new Project()
  const mark = randomUUID()
  const services = { worker: { command: sh(`sleep 600; : ${mark}`) }, app: { ...APP, ...app } }
  writeLab(project, { services })
  project.write("rewrite/main.js", "")
  const shop = {
    legacy: { lab: "demo" },
    candidate: { url: candidate, sources: ["rewrite/**"] },
    units: { items: {}, cart: { mutations: true } },
  }
  project.configure({ adapters: { shop } })
  onTestFinished(
    () => void execFileSync(process.execPath, [process.env.HARNESS_BIN!, "lab", "down", "demo"], { cwd: project.root }),
  )
  const lab = (verb: string, ...flags: string[]) => project.ci("lab", verb, "demo", ...flags)
  return { project, lab, running: () => processesWith(mark) }
}

async function recorded(project: Project) {
  project.write("traffic.http", "GET /\n")
  await project.must("mask", "approve", "shop", "items", "--by", "test", "--reason", "made-up data")
  return project.ci("record", "shop", "items", "--from", "traffic.http")
}

describe("harness lab", () => {
  it("boots once for callers that race, stays as it is, and leaves nothing after down", async () => {
    const { project, lab, running } = labProject()
    expect(await lab("status")).toEqual({ code: 2, stack: "demo", status: "DOWN" })
    const [first, second] = await Promise.all([lab("up"), lab("up")])
    expect(first).toMatchObject({ code: 0, status: "READY", digest: expect.stringMatching(/^sha256:/) })
    expect(second).toEqual(first)
    expect(await lab("up")).toEqual(first)
    expect(running()).toHaveLength(1)
    expect((await project.must("lab", "status", "demo")).stdout).toMatch(/^READY demo \(booted in [\d.]+ s\)\n/)
    expect(await textAt(`http://${first.addresses.app}`)).toBe("empty")

    expect(await lab("down")).toMatchObject({ code: 0, status: "DOWN" })
    expect([...running(), ...processesWith(project.root)]).toEqual([])
    expect(await answers(`http://${first.addresses.app}`)).toBe(false)
  })

  it("shows a boot under way, and an interrupted one leaves nothing", async () => {
    const { project, lab, running } = labProject({ command: ["sleep", "600"], bootTimeoutMs: 600_000 })
    const up = project.start(["lab", "up", "demo"])
    await up.says(/starting app/)
    expect(await lab("status")).toMatchObject({ code: 2, status: "BOOTING", service: "app" })
    up.child.kill("SIGINT")
    expect((await up.done).code).toBe(130)
    expect(running()).toEqual([])
  })

  it("puts FAILED and the cause on the first line, and remembers it", async () => {
    const { project, lab, running } = labProject({ command: sh("echo 'cannot load sinatra'; exit 1") })
    const { code, stdout } = await project.run("lab", "up", "demo")
    expect(code).toBe(2)
    expect(stdout).toMatch(/^FAILED demo \(LAB_BOOT_FAILED\): .*exited with code 1.*cannot load sinatra\n/)
    expect(running()).toEqual([])
    expect(await lab("status")).toMatchObject({ status: "FAILED", unverifiableReason: "LAB_BOOT_FAILED" })
  })

  it("keeps the other services when one dies, says which, and mends it on up", async () => {
    const { lab, running } = labProject()
    const { addresses, pid } = await lab("up")
    process.kill(running()[0]!.pid, "SIGKILL")
    await expect.poll(() => lab("status")).toMatchObject({ detail: expect.stringContaining("worker exited") })
    expect(await answers(`http://${addresses.app}`)).toBe(true)
    const again = await lab("up")
    expect(again.status).toBe("READY")
    expect(again.pid).not.toBe(pid)
  })

  it("does not call a lab READY once its files have changed, and is down once its supervisor is killed", async () => {
    const { project, lab, running } = labProject()
    const { pid } = await lab("up")
    project.write("labs/demo/legacy/new.sh", "")
    expect((await lab("status")).detail).toBe("labs/demo has changed since the lab was booted.")
    process.kill(pid, "SIGKILL")
    await expect.poll(running).toEqual([])
    expect((await lab("status")).status).toBe("DOWN")
  })

  it("ends by itself once its state is removed, since nothing could take it down", async () => {
    const { project, lab, running } = labProject()
    await lab("up")
    fs.rmSync(project.path(".harness/labs"), { recursive: true })
    await expect.poll(running).toEqual([])
  })
})

describe("verify", () => {
  const bootOf = (project: Project, bundle: string) => project.read(`${bundle}/lab-manifest.json`)

  it("boots a lab that is down and stops it, and reuses one that is up", async () => {
    const { project, lab, running } = labProject({}, (await serve((_, out) => void out.end("empty"))).url)
    await recorded(project)
    const alone = await project.ci("verify", "shop", "items")
    expect(alone.verdict).toBe("PARITY")
    expect(running()).toEqual([])

    const { digest, startedAt } = await lab("up")
    const reusing = await project.ci("verify", "shop", "items")
    expect(bootOf(project, alone.evidenceBundle)).toContain(digest)
    expect(bootOf(project, reusing.evidenceBundle)).toContain(startedAt)
    expect((await lab("status")).status).toBe("READY")
  })

  it("waits for another command that writes to a lab that is up", async () => {
    const { project, lab } = labProject()
    await Promise.all([
      lab("up"),
      project.must("mask", "approve", "shop", "cart", "--by", "test", "--reason", "made up"),
    ])
    project.write("traffic.http", "POST /\n")
    await project.must("record", "shop", "cart", "--from", "traffic.http")
    await project.start(["record", "shop", "cart", "--listen", "127.0.0.1:0"]).says(/Recording at/)
    const [said] = await project.start(["verify", "shop", "cart"]).says(/Another command.*/)
    expect(said).toContain("writing to the targets of demo")
  })

  it.each(["SIGINT", "SIGKILL"] as const)("leaves nothing of a lab that it booted after %s", async (signal) => {
    const candidate = await serve(() => {})
    const { project, running } = labProject({}, candidate.url)
    await recorded(project)
    const verify = project.start(["verify", "shop", "items"])
    await expect.poll(() => candidate.seen.length * running().length).toBeGreaterThan(0)
    verify.child.kill(signal)
    await verify.done
    await expect.poll(running).toEqual([])
  })
})

describe("harness lab down --purge", () => {
  it("destroys a set only when its id is typed back", async () => {
    const { project, lab } = labProject()
    const { fixtureSetId } = await recorded(project)
    for (const flags of [[], ["--confirm", "fs-000000000000"]]) {
      expect(await project.run("lab", "down", "demo", "--purge", ...flags)).toMatchObject({ code: 3, stdout: "" })
    }
    expect(await lab("down", "--purge", "--confirm", fixtureSetId)).toMatchObject({ code: 0, purged: fixtureSetId })
    expect((await project.ci("verify", "shop", "items")).unverifiableReason).toBe("FIXTURE_ERASED")
  })
})

describe("harness lab check", () => {
  it("tells a healthy lab from changed behaviour, and both from a rotted recipe", async () => {
    const { project, lab } = labProject()
    await recorded(project)
    expect(await lab("check")).toMatchObject({
      code: 0,
      status: "HEALTHY",
      units: [
        { unit: "items", fixtures: 1 },
        { unit: "cart", fixtures: 0 },
      ],
    })

    writeLab(project, { services: { app: { ...APP, seed: [sh("echo changed > /tmp/state")] } } })
    expect(await lab("check")).toMatchObject({ code: 4, status: "BEHAVIOUR_CHANGED" })

    const pin = fs.readFileSync("labs/forex/gems.lock", "utf8").split("\n")[0]!
    project.write("labs/demo/gems.lock", pin.replace(/=\w{64}/, `=${"0".repeat(64)}`))
    writeLab(project, { runtimes: { gems: { debian: "gems.lock" } } })
    const detail = expect.stringMatching(/has the hash sha256=\w{64}, and labs.demo.gems.lock pins 0{64}/)
    expect(await lab("check")).toMatchObject({ code: 2, status: "RECIPE_ROTTED", detail })
  })

  it("says what to do about a withdrawn package, and builds from a copy of it", async () => {
    const { project, lab } = labProject()
    project.env.XDG_CACHE_HOME = project.path("cache")
    const control =
      "Package: ruby-tilt\nVersion: 0.0-withdrawn\nArchitecture: all\nMaintainer: none\nDescription: none\n"
    project.write("package/DEBIAN/control", control)
    execFileSync("dpkg-deb", ["--nocheck", "--build", "package", "tilt.deb"], { cwd: project.root, stdio: "ignore" })
    const copy = fs.readFileSync(project.path("tilt.deb"))
    project.write("labs/demo/gems.lock", `ruby-tilt=0.0-withdrawn[sha256=${hexOf(sha256(copy))}]`)
    writeLab(project, { runtimes: { gems: { debian: "gems.lock" } } })
    expect((await project.run("lab", "check", "demo")).stdout).toMatch(
      /^RECIPE_ROTTED demo: .*0.0-withdrawn.*not found\nIts fixtures stay valid.*into archives\//,
    )
    project.write("labs/demo/archives/tilt.deb", copy)
    expect(await lab("build")).toMatchObject({ code: 0, status: "BUILT" })
  })
})
