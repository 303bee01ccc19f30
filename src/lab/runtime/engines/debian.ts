import * as Effect from "effect/Effect"
import { readdir, readFile } from "node:fs/promises"
import path from "node:path"
import type { StorageFailed } from "../../../kernel/model/failure.ts"
import { hexOf, sha256 } from "../../../kernel/model/hash.ts"
import { orAbsent, storage } from "../../../kernel/model/storage.ts"
import { LabBootFailed } from "../../../kernel/model/unverifiable.ts"
import type { Pin } from "../stack/pins.ts"
import type { Runtime } from "../stack/stack.ts"
import { runTool } from "./tool.ts"

const install = "Build it on Debian: the lock names Debian's packages."

/** The packages in a folder, by hash. */
const archivesIn = (folder: string): Effect.Effect<Map<string, string>, StorageFailed> =>
  storage(`read ${folder}`, async () => {
    const archives = new Map<string, string>()
    for (const name of (await readdir(folder).catch(orAbsent)) ?? []) {
      const file = path.join(folder, name)
      if (name.endsWith(".deb")) archives.set(hexOf(sha256(await readFile(file))), file)
    }
    return archives
  })

const download = ({ lock }: Runtime, pins: ReadonlyArray<Pin>, work: string): Effect.Effect<unknown, LabBootFailed> =>
  runTool(
    ["apt-get", "download", ...pins.map(({ spec }) => spec)],
    {
      doing: `download the packages in ${lock}`,
      remedy:
        `Run \`apt-get update\` and try again. If Debian has withdrawn a version, put its .deb (from Debian's snapshot ` +
        `archive) into archives/ beside lab.json, which keeps the lab's sets valid. Or pin a version that \`apt-cache madison\` ` +
        "lists, and record again.",
      install,
    },
    { cwd: work },
  )

/** Unpacks a lock's packages into `root` under `work`. Only those of which the lab keeps no copy are downloaded. */
export const fromDebian = (runtime: Runtime, work: string): Effect.Effect<void, LabBootFailed | StorageFailed> =>
  Effect.gen(function* () {
    const remedy = `Check the pins in ${runtime.lock}.`
    const kept = yield* archivesIn(runtime.archives)
    const missing = runtime.pins.filter((pin) => !kept.has(pin.sha256))
    if (missing.length > 0) yield* download(runtime, missing, work)
    const downloaded = yield* archivesIn(work)
    for (const { spec, sha256: pinned } of runtime.pins) {
      const archive = kept.get(pinned) ?? downloaded.get(pinned)
      if (archive === undefined) {
        const [found] =
          [...downloaded].find(([, file]) => path.basename(file).startsWith(`${spec.split("=")[0]}_`)) ?? []
        const detail = `${spec} has the hash sha256=${found}, and ${runtime.lock} pins ${pinned}.`
        return yield* new LabBootFailed({ detail, remedy })
      }
      const failure = { doing: `unpack ${spec}`, remedy, install }
      yield* runTool(["dpkg-deb", "--extract", archive, path.join(work, "root")], failure)
    }
  })
