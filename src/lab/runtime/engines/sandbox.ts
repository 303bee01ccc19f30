import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { chmod, writeFile } from "node:fs/promises"
import path from "node:path"
import type { Writable } from "node:stream"
import { storage } from "../../../kernel/model/storage.ts"
import { LabBootFailed } from "../../../kernel/model/unverifiable.ts"
import { atMost, finish, startChild, startQuiet } from "../child.ts"
import { untilHealthy } from "../health.ts"
import { lastWords } from "../redact.ts"
import type { Stack } from "../stack/stack.ts"
import { bubblewrap, environmentArguments, LAB_UID, type Mount } from "./bubblewrap.ts"
import { type Engine, INSIDE } from "./engine.ts"
import { buildRuntime, builtAt, type Cache, mountOf, mustBeBuilt } from "./runtimes.ts"
import { runThrough, shellServer } from "./shell-socket.ts"

const SHELL_SOCKET = ".shell"
const START_MS = 60_000

/** Programs look their user and their host up, and must not find this machine's. */
const ETC = {
  passwd: `lab:x:${LAB_UID}:${LAB_UID}::/tmp:/bin/sh\n`,
  group: `lab:x:${LAB_UID}:\n`,
  hosts: "127.0.0.1 localhost lab\n",
}

const hostPackages = (stack: Stack): Effect.Effect<Record<string, string>, LabBootFailed> =>
  Effect.gen(function* () {
    const { packages = [], paths = [] } = stack.manifest.host ?? {}
    const query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Version}\\n", ...packages]
    const listing = packages.length === 0 ? "" : (yield* finish(startQuiet(query), START_MS)).output
    const versions = Object.fromEntries([...listing.matchAll(/^installed (\S+) (\S+)$/gm)].map(([, a, b]) => [a, b]))
    const missing = [...packages.filter((name) => !(name in versions)), ...paths.filter((at) => !existsSync(at))]
    if (missing.length === 0) return versions
    return yield* new LabBootFailed({
      detail: `The lab ${stack.name} borrows ${missing.join(", ")} from this machine, which lacks it.`,
      remedy: packages.length === 0 ? "Mend `host.paths`." : `Run \`apt-get install ${packages.join(" ")}\`.`,
    })
  })

const mountsOf = (stack: Stack, cache: Cache, instance: string): Array<Mount> => [
  ...(stack.manifest.host?.paths ?? []).map((at) => ({ from: at, at })),
  ...Object.keys(ETC).map((name) => ({ from: path.join(instance, name), at: `/etc/${name}` })),
  ...stack.runtimes.map((runtime) => ({ from: builtAt(cache, runtime), at: mountOf(runtime) })),
  { from: path.join(instance, "files"), at: INSIDE.files },
  { from: path.join(instance, "sockets"), at: INSIDE.sockets, writable: true },
]

const environmentOf = ({ runtimes }: Stack): Record<string, string> => ({
  PATH: [
    ...runtimes.map((runtime) => `${mountOf(runtime)}${runtime.source === "conda" ? "" : "/usr"}/bin`),
    "/usr/bin:/bin:/usr/sbin:/sbin",
  ].join(":"),
  HOME: "/tmp",
  LANG: "C.UTF-8",
  TZ: "UTC",
})

/** A lab on bubblewrap, with runtimes from conda-forge and Debian. */
export const sandbox = (stack: Stack, cache: Cache): Engine => {
  const run: Engine["run"] = (instance, argv, { env = {} } = {}) =>
    runThrough(path.join(instance, "sockets", SHELL_SOCKET), argv, env)
  return {
    name: "sandbox",
    build: Effect.forEach(stack.runtimes, (runtime) => buildRuntime(cache, runtime), { discard: true }),
    run,
    open: (instance, credentials) =>
      Effect.gen(function* () {
        for (const runtime of stack.runtimes) yield* mustBeBuilt(cache, stack.name, runtime)
        const borrowed = yield* hostPackages(stack)
        yield* storage(`write to ${instance}`, async () => {
          for (const [name, text] of Object.entries(ETC)) {
            await writeFile(path.join(instance, name), text)
            await chmod(path.join(instance, name), 0o644)
          }
        })
        const first = shellServer(`${INSIDE.sockets}/${SHELL_SOCKET}`)
        const box = yield* startChild(bubblewrap(mountsOf(stack, cache, instance), INSIDE.files, first), { pipes: 4 })
        const pipe = box.process.stdio[3] as Writable
        pipe.on("error", () => {}).end(environmentArguments({ ...environmentOf(stack), ...credentials }))
        // Ended this way, bubblewrap exits only when every process inside is gone.
        yield* Effect.addFinalizer(() =>
          Effect.promise(() => {
            box.process.stdin.end()
            return atMost(START_MS, box.ended)
          }),
        )
        const answers = Effect.flatMap(finish(run(instance, ["true"]), START_MS), ({ code }) =>
          code === 0 ? Effect.void : Effect.fail("its shell does not answer"),
        )
        yield* Effect.mapError(
          untilHealthy(answers, START_MS, box),
          (why) =>
            new LabBootFailed({
              detail: `The sandbox is unavailable: bwrap ${why}.${lastWords(box.output())}`,
              remedy: "Run `apt-get install bubblewrap socat`, on a Linux that allows unprivileged user namespaces.",
            }),
        )
        return borrowed
      }),
  }
}
