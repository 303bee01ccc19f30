import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { existsSync } from "node:fs"
import { mkdir } from "node:fs/promises"
import { isIPv6 } from "node:net"
import path from "node:path"
import type { Duplex } from "node:stream"
import writeFileAtomic from "write-file-atomic"
import { type Failure, InvalidInput, type StorageFailed } from "../../kernel/model/failure.ts"
import { hexOf, sha256 } from "../../kernel/model/hash.ts"
import { LIMITS } from "../../kernel/model/limits.ts"
import { storage } from "../../kernel/model/storage.ts"
import { type Listen, Recorder } from "../../kernel/services/recorder.ts"
import { Workspace } from "../../kernel/services/workspace.ts"
import { atMost, startChild } from "../runtime/child.ts"
import { untilHealthy } from "../runtime/health.ts"
import { lastWords } from "../runtime/redact.ts"
import { hostOf, portOf } from "../runtime/url.ts"
import { ADDON } from "./mitmproxy-addon.ts"
import { followFlows } from "./mitmproxy-flows.ts"
import { GRACE_MS, keepsHost } from "./proxying.ts"

const START_MS = 60_000

const OPTIONS = {
  keep_host_header: true,
  // Nothing is opened to any server before the addon has seen where the request is going.
  connection_strategy: "lazy",
  upstream_cert: false,
  rawtcp: false,
  websocket: false,
  onboarding: false,
  // Replay speaks HTTP/1.1, so that is what legacy is recorded on.
  http2: false,
  http3: false,
  body_size_limit: LIMITS.bodyBytes,
  flow_detail: 0,
  termlog_verbosity: "error",
}

/** Named by its content, so it is written once, and a mitmdump that is running never reloads it. */
const keep = (folder: string, extension: string, text: string): Effect.Effect<string, StorageFailed> =>
  storage(`write to ${folder}`, async () => {
    const file = path.join(folder, `harness-${hexOf(sha256(text)).slice(0, 16)}.${extension}`)
    await mkdir(folder, { recursive: true })
    if (!existsSync(file)) await writeFileAtomic(file, text)
    return file
  })

const listen = (options: Listen, folder: string): Effect.Effect<string, Failure, Scope.Scope> =>
  Effect.gen(function* () {
    const { host, port, target } = options
    const forward = target.unit.adapterSettings.recorder === "mitmproxy-forward"
    const legacy = new URL(target.url)
    const settings = {
      ...OPTIONS,
      confdir: folder,
      mode: forward ? "regular" : `reverse:${legacy.origin}`,
      listen_host: host,
      listen_port: port,
      scripts: yield* keep(folder, "py", ADDON),
      ...(target.ca === undefined ? {} : { ssl_verify_upstream_trusted_ca: yield* keep(folder, "pem", target.ca) }),
    }
    const forAddon = {
      forward,
      scheme: legacy.protocol.slice(0, -1),
      host: hostOf(legacy),
      port: portOf(legacy),
      base: legacy.pathname.replace(/\/$/, ""),
      authority: legacy.host,
      keepHost: keepsHost(target),
      limit: LIMITS.bodyBytes,
    }
    const argv = ["mitmdump", ...Object.entries(settings).flatMap(([name, value]) => ["--set", `${name}=${value}`])]
    // With a key log, mitmproxy would write the secrets of every TLS connection to disk.
    const env = { PYTHONDONTWRITEBYTECODE: "1", SSLKEYLOGFILE: undefined, MITMPROXY_SSLKEYLOGFILE: undefined }
    const child = yield* startChild(argv, { pipes: 4, env })
    const pipe = (child.process.stdio[3] as Duplex).on("error", () => {})
    pipe.write(`${JSON.stringify(forAddon)}\n`)
    const flows = followFlows(pipe, options.handle)
    const listening = Effect.suspend(() => (flows.port() ? Effect.void : Effect.fail("it does not listen")))
    // It has passed no traffic yet, so its output is safe to show.
    yield* Effect.mapError(
      untilHealthy(listening, START_MS, child),
      (why) =>
        new InvalidInput({
          problem: `mitmdump ${why}.${lastWords(child.output())}`,
          next: `Put mitmproxy 12 on PATH, and check that ${host}:${port} is free. Or leave \`recorder\` out.`,
        }),
    )
    yield* Effect.addFinalizer(() => Effect.promise(() => atMost(GRACE_MS, flows.drain())))
    yield* Effect.promise(() => child.ended).pipe(
      Effect.flatMap(({ how }) =>
        Effect.log(`mitmdump ${how}, so nothing more is recorded. Press Ctrl-C to keep the rest.`),
      ),
      Effect.interruptible,
      Effect.forkScoped,
    )
    if (forward) yield* Effect.log(`HTTPS clients have to trust ${path.join(folder, "mitmproxy-ca-cert.pem")}`)
    return `http://${isIPv6(host) ? `[${host}]` : host}:${flows.port()}`
  })

/** Records through mitmdump: as a reverse proxy, or with `recorder: "mitmproxy-forward"` as a forward proxy. */
export const RecorderMitmproxy: Layer.Layer<Recorder, never, Workspace> = Layer.effect(
  Recorder,
  Effect.map(Workspace, ({ local }) => ({
    listen: (options) => Effect.flatMap(local, (folder) => listen(options, path.join(folder, "mitmproxy"))),
  })),
)
