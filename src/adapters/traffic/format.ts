import type { Pass } from "./draft.ts"
import { headOf, refusal, type TrafficFile } from "./file.ts"
import { readHttpFile } from "./http-file.ts"
import { memberOf, readJson } from "./json.ts"

export const openFormat = async (file: TrafficFile): Promise<{ format: string; pass: Pass }> => {
  if (!/^\s*\{\s*"/.test(await headOf(file))) return { format: ".http", pass: await readHttpFile(file) }
  const entries = memberOf(await readJson(file), "log", "entries")
  if (Array.isArray(entries)) return { format: "HAR", pass: (await import("./har.ts")).readHar(entries) }
  throw refusal(file, "is in no format that record reads", "Give a HAR or .http file.")
}
