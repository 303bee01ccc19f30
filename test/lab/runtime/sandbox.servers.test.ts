import { Effect } from "effect"
import { randomUUID } from "node:crypto"
import { once } from "node:events"
import fs from "node:fs"
import http from "node:http"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { freePort, serve } from "../../support/servers.ts"
import { labContract, labSubject } from "./contract.ts"
import { processesWith } from "../../support/processes.ts"
import { APP, labBench, sh, textAt } from "./workbench.ts"

function setEnv(name: string, value: string) {
  vi.stubEnv(name, value)
  onTestFinished(() => void vi.unstubAllEnvs())
}

/** What a script prints inside a lab. */
const inside = (script: string, manifest: object = {}) =>
  labBench(manifest, { jobs: { look: sh(`(${script}) > /tmp/state 2>&1; true`) } }).use(async ({ runJob, url }) => {
    await Effect.runPromise(runJob("look"))
    return textAt(url)
  })

describe("the sandbox as a Lab", () => labContract(labSubject((app) => ({ services: { app } }))))

describe("inside the sandbox", () => {
  it("there is no way to a listener outside", async () => {
    const outside = await serve({})
    const said = await inside(
      `printf 'GET / HTTP/1.0\\r\\n\\r\\n' | socat - TCP:${new URL(outside.url).host}; cut -d: -sf1 /proc/net/dev`,
    )
    expect(said).toContain("Connection refused")
    expect(said).not.toMatch(/^\s*(eth|en|wl)/m)
    expect(outside.seen).toEqual([])
  })

  it("the user is not root, there or to the kernel, and can gain nothing", async () => {
    expect(await inside("id -u; grep -E '^(CapEff|CapBnd|NoNewPrivs)' /proc/self/status")).toMatch(
      /^1000\nCapEff:\s+0+\nCapBnd:\s+0+\nNoNewPrivs:\s+1$/,
    )
    await labBench().use(({ socketPath }) => expect(fs.statSync(socketPath!).uid).not.toBe(0))
  })

  it("only the scratch space can be written, and it is memory", async () => {
    const tries = "for at in / /usr /etc /lab /lab/legacy /tmp; do touch $at/x 2>/dev/null && echo $at; done"
    expect(await inside(`${tries}; stat -fc %T /tmp`)).toBe("/tmp\ntmpfs")
  })

  it("nothing of the workspace or the home folder is there", async () => {
    expect(await inside("ls -A /lab; ls -d /home /root /var /etc/shadow 2>/dev/null; ls /tmp")).toBe("legacy\nstate")
  })

  it("no process has the harness's environment", async () => {
    setEnv("OUTSIDE", "of-the-lab")
    const said = await inside("cat /proc/[0-9]*/environ | tr '\\0' '\\n' | sort -u", { env: { DECLARED: "it's $x" } })
    expect(said).toContain("DECLARED=it's $x")
    expect(said).not.toContain("of-the-lab")
  })

  it("a credential is known, and appears nowhere outside", async () => {
    const job = sh('printf "$DB_PASS" > /tmp/state; echo "refused $DB_PASS"; exit 1')
    const app = { ...APP, seed: [sh('echo "using $DB_PASS"')] }
    const bench = labBench({ credentials: ["DB_PASS"], services: { app } }, { reset: { command: job } })
    await bench.use(async ({ reset, url, manifest }) => {
      const { detail } = await Effect.runPromise(Effect.flip(reset!))
      const credential = await textAt(url)
      expect(credential).toMatch(/^[0-9a-f]{32}$/)
      expect(detail).toContain("refused [credential]")
      expect(bench.project.read(".harness/labs/demo/boot.log")).toContain("using [credential]")
      expect(JSON.stringify([manifest, bench.events])).not.toContain(credential)
      expect(processesWith(credential)).toEqual([])
    })
  })
})

describe("a lab of several services", () => {
  it("starts each only when the one before is healthy and seeded", async () => {
    const database = {
      command: sh("sleep 0.3; echo started >> /tmp/order; exec sleep 600"),
      health: { command: ["test", "-s", "/tmp/order"] },
      seed: [sh("echo seeded >> /tmp/order")],
    }
    const app = { ...APP, setup: [["cp", "/tmp/order", "/tmp/state"]] }
    expect(await labBench({ services: { database, app } }).use(({ url }) => textAt(url))).toBe("started\nseeded")
  })

  it("has an advertised port at the same number outside", async () => {
    const kafka = {
      command: ["kcat", "-C", "-b", "127.0.0.1:1", "-X", "test.mock.num.brokers=1", "-t", "x"],
      port: { announced: "replaced with 127\\.0\\.0\\.1:(\\d+)" },
    }
    const app = { ...APP, port: "free", seed: [sh('echo "$LAB_ADDRESS_KAFKA $LAB_ADDRESS_APP" > /tmp/state')] }
    await labBench({ host: { packages: ["kcat"] }, services: { kafka, app } }).use(
      async ({ url, addresses, manifest }) => {
        expect(await textAt(url)).toBe(`${addresses.kafka} ${addresses.app}`)
        expect(manifest).toMatchObject({ hostPackages: { kcat: expect.stringMatching(/^\d/) } })
      },
    )
  })

  it("starts a service over when the port that it announces is taken outside", async () => {
    const [taken, free] = [new URL((await serve({})).url).port, await freePort()]
    const script = `test -e /tmp/tried && PORT=${free} || PORT=${taken}; touch /tmp/tried; echo "on $PORT"; ${APP.command[2]}`
    const app = { ...APP, command: sh(script), port: { announced: "on (\\d+)" } }
    expect(await labBench({ services: { app } }).use(({ url }) => url)).toBe(`http://127.0.0.1:${free}`)
  })

  it("reaches the harness through a declared bridge", async () => {
    const call = sh("printf 'GET / HTTP/1.0\\r\\n\\r\\n' | socat -t 60 - TCP:$LAB_ADDRESS_PAYMENTS > /tmp/state")
    await labBench({ bridges: { payments: 9100 } }, { jobs: { call } }).use(async ({ addresses, runJob, url }) => {
      const stub = http.createServer((_, out) => out.end("charged"))
      await once(stub.listen(Number(addresses.payments!.split(":")[1]), "127.0.0.1"), "listening")
      await Effect.runPromise(runJob("call")).finally(() => stub.close())
      expect(await textAt(url)).toContain("charged")
    })
  })

  it("is shared with a command that uses it", async () => {
    const script =
      'http.createServer((_, out) => out.end(process.env.LAB_ADDRESS_APP)).listen(process.env.PORT, "127.0.0.1")'
    const bench = labBench()
    bench.adapter.candidate = { command: [process.execPath, "-e", script], uses: "demo", sources: ["x"] }
    await bench.run((lab) =>
      Effect.gen(function* () {
        const sides = [lab.acquire(bench.unit, "legacy"), lab.acquire(bench.unit, "candidate")]
        const [legacy, candidate] = yield* Effect.all(sides, { concurrency: 2 })
        expect(`http://${yield* Effect.promise(() => textAt(candidate!.url))}`).toBe(legacy!.url)
        expect(candidate!.addresses).toEqual(legacy!.addresses)
      }),
    )
    expect(bench.events).toMatchObject([
      { type: "lab-boot", stack: "demo", result: "READY", digest: await bench.version() },
    ])
  })

  it("ends a job that outlasts its time", async () => {
    const mark = randomUUID()
    await labBench({}, { timeoutMs: 200, jobs: { slow: sh(`sleep 600; : ${mark}`) } }).use(async ({ runJob }) => {
      expect((await Effect.runPromise(Effect.flip(runJob("slow")))).detail).toContain("did not finish in 200 ms")
      await expect.poll(() => processesWith(mark)).toEqual([])
    })
  })
})

describe("a boot that fails", () => {
  const silent = sh("exec socat TCP-LISTEN:$PORT,bind=127.0.0.1,fork 'EXEC:sleep 600'")

  it.each([
    [
      "a crash",
      { command: sh("echo 'LoadError for ada@example.com'; exit 3") },
      /app exited with code 3 before it was ready. It said: LoadError for (?!ada@)/,
    ],
    ["a hung health check", { setup: [], command: silent, bootTimeoutMs: 300 }, /app was not ready in 300 ms/],
    [
      "a port that never opens",
      { setup: [], command: ["sleep", "600"], health: undefined, bootTimeoutMs: 500 },
      /app was not ready in 500 ms: (nothing listens on 127.0.0.1:8080|its health check did not answer)/,
    ],
    ["a missing program", { command: ["rubby"] }, /rubby: No such file/],
    [
      "bad seed data",
      { seed: [sh("echo syntax error; exit 1")] },
      /the seed of app \(sh\) exited with code 1. It said: syntax error/,
    ],
  ])("names %s, and is recorded", async (_, fault, detail) => {
    const bench = labBench({ services: { app: { ...APP, ...fault } } })
    expect(await bench.refusal()).toMatchObject({ _tag: "LabBootFailed", detail: expect.stringMatching(detail) })
    expect(bench.events).toMatchObject([{ type: "lab-boot", result: "FAILED" }])
    expect(bench.project.read(".harness/labs/demo/boot.log")).not.toContain("ada@example.com")
  })

  it("names an earlier service that died meanwhile", async () => {
    const services = { broker: { command: sh("sleep 0.2; exit 4") }, app: { ...APP, command: ["sleep", "600"] } }
    expect((await labBench({ services }).refusal()).detail).toContain("broker exited with code 4")
  })

  it("names the install step when there is no sandbox, and runs nothing bare", async () => {
    const bench = labBench()
    setEnv("PATH", bench.project.root)
    expect(await bench.refusal()).toMatchObject({
      detail: "The sandbox is unavailable: bwrap was not found.",
      remedy: expect.stringContaining("apt-get install bubblewrap socat"),
    })
  })

  it("names a package that this machine lacks", async () => {
    const { remedy } = await labBench({ host: { packages: ["no-such-package"] } }).refusal()
    expect(remedy).toBe("Run `apt-get install no-such-package`.")
  })
})
