import * as Effect from "effect/Effect"
import { createJiti } from "jiti"
import { readFile } from "node:fs/promises"
import path from "node:path"
import { InvalidInput, messageOf } from "../../kernel/model/failure.ts"
import { decodeText } from "../traffic/text.ts"
import { libraryFor } from "./library.ts"

/** What went wrong, at which line of which of the workspace's files. */
const problemOf = (root: string, file: string, cause: unknown): string => {
  const frames = cause instanceof Error ? (cause.stack ?? "").split(`${root}${path.sep}`).slice(1) : []
  const place = frames.map((frame) => /^(?!node_modules)([^\n:]+):(\d+):\d/.exec(frame)).find((found) => found !== null)
  // A credential written without its quotes would be the name.
  const why =
    cause instanceof ReferenceError && cause.message.endsWith("is not defined")
      ? "a name there is not defined. Import it, or put it in quotes."
      : messageOf(cause).split("\n")[0]!.replace("ParseError: ", "").trim()
  return `${file} does not load${place ? `, at line ${place[2]}${place[1] === file ? "" : ` of ${place[1]}`}` : ""}: ${why}`
}

/** Loads TypeScript or JavaScript on any supported Node. The compiled form is cached with the workspace's local data. */
export const loadModule = (root: string, file: string): Effect.Effect<Record<string, unknown>, InvalidInput> =>
  Effect.tryPromise({
    try: async () => {
      const filename = path.resolve(root, file)
      const jiti = createJiti(root, {
        fsCache: path.join(root, ".harness", "cache"),
        moduleCache: false,
        virtualModules: { "parity-harness": libraryFor(filename) },
      })
      return (await jiti.evalModule(decodeText(await readFile(filename)), { filename, async: true })) as Record<
        string,
        unknown
      >
    },
    catch: (cause) =>
      new InvalidInput({ problem: problemOf(root, file, cause), next: "Mend it, then run the command again." }),
  })
