import { describe, expect, it } from "vitest"
import { APP, labBench } from "./workbench.ts"

const HASH = "a".repeat(64)
const PINNED = `socat@sha256:${HASH}`

describe("a lab's version", () => {
  const pinned = () => {
    const bench = labBench({ runtimes: { ruby: { conda: "ruby.lock" } } })
    bench.project.write("labs/demo/ruby.lock", `ruby=2.4.5=h1[sha256=${HASH}]\nzlib=1=h1[sha256=${HASH}]\n`)
    return bench
  }

  it("is the same in another folder, and whatever happens to the rewrite", async () => {
    const other = pinned()
    other.project.write("labs/demo/rewrite/server.ts", "// new")
    expect(await other.version()).toBe(await pinned().version())
  })

  it("does not depend on how an editor saves the manifest or a lock", async () => {
    const saved = pinned()
    const manifest = JSON.stringify(JSON.parse(saved.project.read("labs/demo/lab.json")), null, "\t")
    saved.project.write("labs/demo/lab.json", `\uFEFF${manifest.replaceAll("\n", "\r\n")}`)
    saved.project.write(
      "labs/demo/ruby.lock",
      `\uFEFF# pins\r\nzlib=1=h1[sha256=${HASH}] \r\n\r\nruby=2.4.5=h1[sha256=${HASH}]`,
    )
    expect(await saved.version()).toBe(await pinned().version())
  })

  it.each([
    ["a file", "legacy/answer.sh", "exit"],
    ["a new dotfile", "legacy/.env", ""],
    ["a pin", "ruby.lock", `ruby=2.4.6=h1[sha256=${HASH}]`],
  ])("changes with %s", async (_, file, text) => {
    const changed = pinned()
    changed.project.write(`labs/demo/${file}`, text)
    expect(await changed.version()).not.toBe(await pinned().version())
  })

  it("changes with the order of the services", async () => {
    const worker = { command: ["true"] }
    const versionOf = (services: object) => labBench({ serves: "app", services }).version()
    expect(await versionOf({ worker, app: APP })).not.toBe(await versionOf({ app: APP, worker }))
  })
})

describe("a manifest", () => {
  const onCompose = (image: string) => ({ compose: { gate: PINNED }, services: { app: { ...APP, image } } })

  it.each([
    ["a bare tag", onCompose("ruby:2.4"), "is not pinned"],
    [":latest", onCompose("ruby:latest"), "is not pinned"],
    [":latest with a digest", onCompose(`ruby:latest@sha256:${HASH}`), "is not pinned"],
    ["Compose without images", { compose: { gate: PINNED } }, "go together"],
    ["a mistyped key", { services: { app: { ...APP, helth: {} } } }, "services.app.helth"],
    ["no service to send requests to", { serves: "web" }, "needs a port"],
    ["one port twice", { bridges: { out: 8080 } }, "the same port"],
    ["files outside its folder", { files: ["../../**"] }, "not a path inside"],
    ["files that are not there", { files: ["src/**"] }, "src/** matches no file"],
    ["a lock that is not there", { runtimes: { ruby: { conda: "ruby.lock" } } }, "labs/demo/ruby.lock: ENOENT"],
    ["a pattern with no port", { services: { app: { ...APP, port: { announced: "up" } } } }, "exactly one group"],
  ])("is refused for %s", async (_, manifest, detail) => {
    expect(await labBench(manifest).refusal()).toMatchObject({
      _tag: "LabBootFailed",
      detail: expect.stringContaining(detail),
    })
  })

  it("is refused for a package with no hash", async () => {
    const bench = labBench({ runtimes: { ruby: { conda: "ruby.lock" } } })
    bench.project.write("labs/demo/ruby.lock", "# pins\nruby=2.4.5\n")
    expect((await bench.refusal()).detail).toContain("ruby.lock: line 2 is not name=version[sha256=")
  })

  it("is refused with advice when a later release wrote it", async () => {
    expect((await labBench({ version: 2, later: true }).refusal()).message).toContain("Upgrade parity-harness")
  })

  it("is suggested for a mistyped name", async () => {
    const bench = labBench({}, { lab: "dmeo" })
    expect((await bench.refusal()).message).toContain("There is no labs/dmeo/lab.json.\nDid you mean demo?")
  })

  it("is not silently overruled by the target", async () => {
    expect((await labBench({}, { env: { A: "1" } }).refusal()).message).toContain("`legacy.env` has no effect on a lab")
  })
})
