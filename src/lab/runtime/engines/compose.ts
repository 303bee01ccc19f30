import * as Effect from "effect/Effect"
import { writeFile } from "node:fs/promises"
import path from "node:path"
import { storage } from "../../../kernel/model/storage.ts"
import { type Argv, startQuiet, watchdog } from "../child.ts"
import type { Stack } from "../stack/stack.ts"
import { composeFile, GATE } from "./compose-file.ts"
import type { Engine } from "./engine.ts"
import { runTool } from "./tool.ts"

const install = "Install Docker Engine with its Compose plugin."

/** A lab on Docker Compose, with images pinned by digest. */
export const compose = (stack: Stack): Engine => {
  const { name, manifest } = stack
  const fileOf = (instance: string): string => path.join(instance, "compose.json")
  const client = (instance: string): Argv => [
    "docker",
    "compose",
    "--file",
    fileOf(instance),
    "--profile",
    `lab-${name}`,
  ]
  const images = new Set([manifest.compose!.gate, ...Object.values(manifest.services).map(({ image }) => image!)])
  return {
    name: "compose",
    build: Effect.forEach(
      images,
      (image) =>
        runTool(["docker", "pull", "--quiet", image], {
          doing: `pull ${image}`,
          remedy: `Start Docker, and check the digests in labs/${name}/lab.json.`,
          install,
        }),
      { discard: true },
    ),
    open: (instance, credentials) =>
      Effect.gen(function* () {
        const text = JSON.stringify(composeFile(stack, instance), null, 2)
        yield* storage(`write to ${instance}`, () => writeFile(fileOf(instance), text))
        // By project name, since the file may be gone by the time a killed harness is noticed.
        const project = path.basename(instance).toLowerCase()
        yield* Effect.acquireRelease(
          Effect.sync(() => watchdog('docker compose --project-name "$1" down --volumes --timeout 0', [project])),
          (guard) => Effect.promise(guard.release),
        )
        const remedy = `Start Docker, then run \`harness lab build ${name}\`.`
        const failure = { doing: `start the containers of ${name}`, remedy, install }
        yield* runTool([...client(instance), "up", "--detach"], failure, { env: credentials })
        return {}
      }),
    run: (instance, argv, { service = GATE, env = {} } = {}) =>
      startQuiet([
        ...client(instance),
        ...["exec", "-T", ...Object.entries(env).flatMap(([key, value]) => ["--env", `${key}=${value}`])],
        ...[service, ...argv],
      ]),
  }
}
