import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import { allowedUrl } from "../../../src/lab/runtime/url.ts"
import { serve } from "../../support/servers.ts"
import { Workbench } from "./workbench.ts"

/** A pure judgement: nothing here connects anywhere. */
const judged = (url: string, allowHosts?: string[]) =>
  Effect.runSync(
    Effect.match(allowedUrl("legacy", url, allowHosts), { onFailure: (error) => error, onSuccess: () => undefined }),
  )

describe("the allowlist", () => {
  it.each(["http://127.0.0.1:4001", "http://127.9.9.9", "http://LOCALHOST/v1", "https://[::1]:8443", "http://127.1"])(
    "lets %s through, as loopback",
    (url) => expect(judged(url)).toBeUndefined(),
  )

  it.each([
    "http://shop.example",
    "http://127.0.0.1.example",
    "http://localhost.example",
    "http://192.0.2.1",
    "http://[2001:db8::1]",
  ])("refuses %s", (url) => expect(judged(url, ["example", "other.example"])?._tag).toBe("TargetNotAllowed"))

  it("takes a host alone or with its port, in any case", () => {
    expect(judged("https://shop.example:8443", ["Shop.Example"])).toBeUndefined()
    expect(judged("https://shop.example", ["shop.example:443"])).toBeUndefined()
    expect(judged("http://[2001:db8::1]", ["2001:db8::1"])).toBeUndefined()
    expect(judged("https://shop.example:8443", ["shop.example:443"])?._tag).toBe("TargetNotAllowed")
  })

  it.each([
    "http://ada:hunter2@127.0.0.1",
    "ada:hunter2@127.0.0.1:80",
    "ftp://127.0.0.1/hunter2",
    "http://127.0.0.1/?key=hunter2",
  ])("refuses %s without repeating it", (url) => {
    expect(judged(url)?._tag).toBe("InvalidInput")
    expect(judged(url)?.message).not.toContain("hunter2")
  })
})

describe("a URL target", () => {
  it("is left alone unless it has a health path", async () => {
    const legacy = await serve({})
    expect(await new Workbench({ legacy: { url: `${legacy.url}/v1/` } }).use(({ url }) => url)).toBe(`${legacy.url}/v1`)
    expect(legacy.seen).toEqual([])
    await new Workbench({ legacy: { url: `${legacy.url}/v1`, health: "/up", headers: { "x-key": "k" } } }).use(() => {})
    expect(legacy.seen).toMatchObject([{ path: "/v1/up", headers: { "x-key": "k" } }])
  })

  it("fails a health path that hangs", async () => {
    const { url } = await serve(() => {})
    const { detail } = await new Workbench({ legacy: { url, health: "/", bootTimeoutMs: 200 } }).refusal()
    expect(detail).toContain("was not ready in 200 ms: its health check did not answer")
  })

  it("reads its CA, and refuses a file that is none", async () => {
    const bench = new Workbench({ legacy: { url: "https://127.0.0.1:1", ca: "ca.pem" } })
    expect((await bench.refusal()).message).toContain("cannot be read")
    bench.project.write("ca.pem", "a key")
    expect((await bench.refusal()).message).toContain("holds no PEM certificate")
    bench.project.write("ca.pem", "-----BEGIN CERTIFICATE-----\n")
    expect(await bench.use(({ ca }) => ca)).toBe("-----BEGIN CERTIFICATE-----\n")
  })

  it("has the version that it declares", async () => {
    expect(await new Workbench({ legacy: { url: "http://127.0.0.1:1", version: "r7" } }).version()).toBe("r7")
  })
})

it("starts nothing for decision logic", async () => {
  const target = await new Workbench({ legacy: { decide: "rules.ts" } }).use((target) => target)
  expect(target).toMatchObject({ url: "http://decide.invalid", manifest: { kind: "decide", module: "rules.ts" } })
})
