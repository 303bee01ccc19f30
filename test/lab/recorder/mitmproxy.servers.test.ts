import { Effect, Layer, Logger } from "effect"
import { once } from "node:events"
import fs from "node:fs"
import https from "node:https"
import type { AddressInfo } from "node:net"
import path from "node:path"
import { ProxyAgent, request } from "undici"
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest"
import type { Target } from "../../../src/kernel/services/lab.ts"
import { type Captured, Recorder } from "../../../src/kernel/services/recorder.ts"
import { RecorderMitmproxy } from "../../../src/lab/recorder/mitmproxy.ts"
import { selfSigned } from "../../support/certificate.ts"
import { scratchFolder, shop } from "../../support/project.ts"
import { call, json, serve } from "../../support/servers.ts"
import { settingsWith, unitOf, workspaceAt } from "../../support/settings.ts"
import { tool } from "../../support/tools.ts"

beforeAll(() => void vi.stubEnv("PATH", `${path.dirname(tool("mitmproxy", "mitmdump"))}:${process.env.PATH}`))
afterAll(() => void vi.unstubAllEnvs())

/** What the recorder captures while `drive` runs. */
async function capture(
  recorder: string,
  legacy: { url: string; ca?: string },
  drive: (proxy: string, root: string) => Promise<unknown>,
  port = 0,
) {
  const root = scratchFolder()
  const captured: Promise<Captured>[] = []
  const target = { ...legacy, side: "legacy", unit: unitOf(settingsWith({ adapter: { recorder } })) } as Target
  await Effect.gen(function* () {
    const proxy = yield* (yield* Recorder).listen({
      host: "127.0.0.1",
      port,
      target,
      handle: (_, forward) => captured.push(forward((headers) => [...headers, ["x-step", "1"]])),
    })
    yield* Effect.promise(() => drive(proxy, root))
  }).pipe(
    Effect.scoped,
    Effect.provide([Layer.provide(RecorderMitmproxy, workspaceAt(root)), Logger.remove(Logger.defaultLogger)]),
    Effect.runPromise,
  )
  return Promise.all(captured)
}

async function secureLegacy() {
  const { cert, key } = selfSigned(scratchFolder())
  const server = https.createServer({ cert, key }, (incoming, outgoing) => outgoing.end(`secure ${incoming.url}`))
  await once(server.listen(0, "localhost"), "listening")
  onTestFinished(() => server.close().closeAllConnections())
  return { url: `https://localhost:${(server.address() as AddressInfo).port}`, ca: cert }
}

describe("as a reverse proxy", () => {
  it("reaches an HTTPS legacy under its base path, with its private CA and not without", async () => {
    const legacy = await secureLegacy()
    const trusted = await capture("mitmproxy", { ...legacy, url: `${legacy.url}/v1` }, (proxy) =>
      call(proxy, { path: "/a" }),
    )
    expect(trusted).toMatchObject([{ request: { path: "/a" }, response: { body: Buffer.from("secure /v1/a") } }])
    const untrusted = await capture("mitmproxy", { url: legacy.url }, (proxy) => call(proxy))
    expect(untrusted).toEqual([{ skipped: "Legacy's certificate is not trusted." }])
  })

  it("records a set that verifies, and leaves no raw flow on disk", async () => {
    const scratch = scratchFolder()
    const { project, record, verify } = await shop({
      legacy: json({ email: "ada@example.com" }),
      adapter: { recorder: "mitmproxy" },
    })
    Object.assign(project.env, { HOME: scratch, TMPDIR: scratch, SSLKEYLOGFILE: path.join(scratch, "keys") })
    await record((send) => send({ headers: { authorization: "Bearer s3cr3t-of-a-client" } }))
    expect((await verify()).verdict).toBe("PARITY")
    const files = [project.root, scratch]
      .flatMap((folder) => fs.readdirSync(folder, { recursive: true, withFileTypes: true }))
      .filter((entry) => entry.isFile())
      .map((entry) => path.join(entry.parentPath, entry.name))
    expect(files).toContain(project.path(".harness/mitmproxy/mitmproxy-ca-cert.pem"))
    expect(files.filter((file) => /ada@example|s3cr3t/.test(fs.readFileSync(file, "latin1")))).toEqual([])
  })

  it("says so when its port is taken", async () => {
    const { url } = await serve({})
    await expect(capture("mitmproxy", { url }, async () => {}, Number(new URL(url).port))).rejects.toThrow(
      /failed to listen/,
    )
  })
})

describe("as a forward proxy", () => {
  const tunnel = (proxy: string, root: string) => {
    const ca = fs.readFileSync(path.join(root, ".harness/mitmproxy/mitmproxy-ca-cert.pem"))
    const dispatcher = new ProxyAgent({ uri: proxy, requestTls: { ca } })
    onTestFinished(() => dispatcher.destroy())
    return { dispatcher }
  }

  it("intercepts TLS for a client that trusts its CA, and tunnels to nothing else", async () => {
    const [legacy, other] = [await secureLegacy(), await secureLegacy()]
    const captured = await capture("mitmproxy-forward", legacy, async (proxy, root) => {
      const through = tunnel(proxy, root)
      expect(await (await request(`${legacy.url}/a?b=c`, through)).body.text()).toBe("secure /a?b=c")
      await expect(request(other.url, through)).rejects.toThrow("403")
    })
    expect(captured).toMatchObject([{ origin: legacy.url, request: { path: "/a?b=c" }, response: { status: 200 } }])
  })

  it("passes plain requests to legacy, and to no other server or path", async () => {
    const [legacy, other] = [await serve({ body: "ok" }), await serve({})]
    const captured = await capture("mitmproxy-forward", { url: `${legacy.url}/v1` }, async (proxy) => {
      const statusOf = async (url: string) =>
        (await call(proxy, { path: url, headers: { host: new URL(url).host } })).status
      const urls = [`${legacy.url}/v1/a`, `${legacy.url}/v10`, `${legacy.url}/admin`, `${other.url}/v1/a`]
      expect(await Promise.all(urls.map(statusOf))).toEqual([200, 403, 403, 403])
    })
    expect(captured).toMatchObject([{ request: { path: "/a", headers: [] }, origin: legacy.url }])
    expect([legacy.seen, other.seen]).toMatchObject([[{ path: "/v1/a", headers: { "x-step": "1" } }], []])
  })
})
