import fs from "node:fs"
import { Readable } from "node:stream"
import { gzipSync } from "node:zlib"
import { expect, it } from "vitest"
import { LIMITS } from "../../src/kernel/model/limits.ts"
import { type Project, shop } from "../support/project.ts"
import { type Behaviour, json } from "../support/servers.ts"

const MIB = 1024 * 1024
const spaces = Buffer.alloc(MIB, " ")
/** Members of a gzip file follow one another, so this expands to 2 GiB. */
const bomb = (start: string) => Buffer.concat([gzipSync(start), ...Array(2048).fill(gzipSync(spaces))])

/** Runs a command with a small heap, and holds it to a peak of memory and to CPU time, which a busy machine does not stretch. */
async function capped(project: Project, args: string[], mebibytes = 600) {
  project.write(
    "usage.cjs",
    'process.on("exit", () => require("fs").writeFileSync("usage.json", JSON.stringify(process.resourceUsage())))',
  )
  const result = await project.start(args, { NODE_OPTIONS: `--max-old-space-size=${mebibytes} --require ./usage.cjs` })
    .done
  const { maxRSS, userCPUTime } = JSON.parse(project.read("usage.json"))
  expect(maxRSS / 1024).toBeLessThan(mebibytes)
  expect(userCPUTime / 1e6).toBeLessThan(10)
  return { code: result.code, said: result.stdout + result.stderr }
}

const large: Behaviour = (_, outgoing) =>
  void Readable.from(Array(2048).fill(spaces)).pipe(outgoing.writeHead(200, json("").headers))

it.each<[string, Behaviour, string]>([
  ["size", large, "past the limit of 128 MiB"],
  [
    "expanded size",
    { ...json("", { headers: { "content-encoding": "gzip" } }), body: bomb("[") },
    "expands past 128 MiB",
  ],
  ["nesting", json("[".repeat(200_000) + "]".repeat(200_000)), "nests deeper than 1000 levels"],
])("a body past the limit of %s is UNPARSEABLE", async (_, candidate, why) => {
  const { project, record } = await shop({ legacy: json([]), candidate })
  await record()
  const { code, said } = await capped(project, ["verify", "shop", "items"])
  expect(said).toMatch(new RegExp(`UNPARSEABLE[^]*${why}`))
  expect(code).toBe(2)
})

it("refuses a traffic file past its limit, and sends nothing", async () => {
  const { project, legacy } = await shop({ legacy: json([]) })
  const sparse = (start: string, size: number) => (file: string) => {
    project.write(file, start + " ".repeat(MIB))
    fs.truncateSync(project.path(file), size + 1)
  }
  const files = [
    ["large.har", sparse('{"log":{"entries":[', LIMITS.trafficFileBytes), 400, 300],
    ["large.yaml", sparse("openapi: 3.0.0\npaths:\n", 64 * MIB), 64, 300],
    ["large.har.gz", (file: string) => project.write(file, bomb('{"log":{"entries":[')), 400, 800],
  ] as const
  for (const [file, write, limit, memory] of files) {
    write(file)
    expect(await capped(project, ["record", "shop", "items", "--from", file], memory)).toEqual({
      code: 3,
      said: expect.stringContaining(`${file} is larger than ${limit} MiB`),
    })
  }
  expect(legacy.seen).toEqual([])
})
