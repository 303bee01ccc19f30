import { Chunk, Effect, Stream } from "effect"
import fs from "node:fs"
import path from "node:path"
import { readTraffic } from "../../../src/adapters/traffic/read.ts"
import type { TrafficEntry } from "../../../src/kernel/model/traffic.ts"
import { scratchFolder } from "../../support/project.ts"

export const sample = (name: string) => path.join(import.meta.dirname, "samples", name)

/** Writes a file, and others beside it, and gives its path. */
export function saved(name: string, content: string | Buffer | object, beside: Record<string, string | Buffer> = {}) {
  const folder = scratchFolder()
  const bytes = typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content)
  for (const [file, data] of Object.entries({ ...beside, [name]: bytes }))
    fs.writeFileSync(path.join(folder, file), data)
  return path.join(folder, name)
}

export const reading = (file: string, host?: string, env?: string) =>
  Effect.flatMap(readTraffic(file, { host, env }), ({ entries }) =>
    Effect.map(Stream.runCollect(entries), Chunk.toArray),
  )

export const entries = (file: string, host?: string) => Effect.runPromise(reading(file, host))

export const refusal = async (file: string, host?: string) =>
  (await Effect.runPromise(Effect.flip(reading(file, host)))).message

/** An entry as one text: its request line, headers and body, or its place and why it was skipped. */
export function shown(entry: TrafficEntry) {
  if ("skipped" in entry) return `${entry.place}: ${entry.skipped}`
  const { method, path, headers, body } = entry.request
  return [`${method} ${path}`, ...headers.map((header) => header.join(": ")), ...(body.length > 0 ? [body] : [])].join(
    " | ",
  )
}

export const requests = async (file: string, host?: string) => (await entries(file, host)).map(shown)

export const responses = async (file: string) =>
  (await entries(file)).map((entry) => ("response" in entry ? entry.response : undefined))
