import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { randomUUID } from "node:crypto"
import net from "node:net"
import { shellWord } from "../../../kernel/model/text.ts"
import { type Argv, type Ended, exitedWith, makeTail, type Running } from "../child.ts"

/**
 * The first process of a sandbox: a shell for each connection to `socket`. It lasts as long as its input is open, and
 * the kernel ends every other process with it. While it waits for `cat`, it reaps orphans.
 */
export const shellServer = (socket: string): Argv => [
  "/bin/sh",
  "-c",
  `socat -V >/dev/null || exit; socat UNIX-LISTEN:${socket},fork,mode=666,backlog=128 EXEC:/bin/sh,stderr & cat >/dev/null; exit`,
]

/** Runs `argv` in a group of its own, which is killed if the connection closes first, then prints its exit code. */
const scriptOf = (argv: Argv, env: Readonly<Record<string, string>>, marker: string): string => {
  const variables = Object.entries(env).map(([name, value]) => `export ${name}=${shellWord(value)};`)
  return [
    "exec 3<&0;",
    `(setsid=$(command -v setsid); ${variables.join(" ")} exec "$setsid" -- ${argv.map(shellWord).join(" ")}) 3<&- &`,
    // It may not have its group yet.
    'job=$!; (read _ <&3; kill -KILL "$job" "-$job") & watch=$!;',
    `wait $job; code=$?; kill $watch; echo "${marker}$code."\n`,
  ].join(" ")
}

/** Runs a command through the shell that `socket` leads to. */
export const runThrough = (
  socket: string,
  argv: Argv,
  env: Readonly<Record<string, string>>,
): Effect.Effect<Running, never, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.sync(() => {
      const marker = randomUUID()
      const last = new RegExp(`${marker}(\\d+)\\.\\n`)
      const tail = makeTail()
      const connection = net.connect(socket).setEncoding("utf8")
      connection.write(scriptOf(argv, env, marker))
      const ended = new Promise<Ended>((resolve) => {
        let before = ""
        connection.on("data", (text: string) => {
          tail.add(text)
          const code = last.exec(before + text)?.[1]
          if (code !== undefined) resolve(exitedWith(Number(code)))
          before = (before + text).slice(-2 * marker.length)
        })
        connection.on("error", () => {}).on("close", () => resolve({ code: 127, how: "lost its sandbox" }))
      })
      return { ended, output: () => tail.text().replace(last, ""), connection }
    }),
    ({ connection }) => Effect.sync(() => connection.destroy()),
  )
