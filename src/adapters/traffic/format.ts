import { isLogLine, readAccessLog } from "./access-log.ts"
import { eventIdIn, readCorpus } from "./corpus.ts"
import type { Pass } from "./draft.ts"
import { headOf, refusal, type TrafficFile } from "./file.ts"
import { readHttpFile } from "./http-file.ts"
import { requestLineOf } from "./http-request.ts"
import { memberOf, readJson } from "./json.ts"

interface Opened {
  readonly format: string
  readonly pass: Pass
}

const unknownFormat = (file: TrafficFile): Error =>
  refusal(
    file,
    "is in no format that record reads",
    "Give a HAR, .http, curl, Postman (v2), GoReplay, VCR, access log, OpenAPI or NDJSON corpus file (docs/traffic-files.md).",
  )

const openDocument = async (file: TrafficFile, document: unknown, syntax: "JSON" | "YAML"): Promise<Opened> => {
  const entries = memberOf(document, "log", "entries")
  if (Array.isArray(entries)) return { format: "HAR", pass: (await import("./har.ts")).readHar(entries) }
  const collection = memberOf(document, "collection") ?? document
  if (Array.isArray(memberOf(collection, "item"))) {
    return { format: "Postman", pass: (await import("./postman.ts")).readPostman(collection, file) }
  }
  const interactions = memberOf(document, "http_interactions") ?? memberOf(document, "interactions")
  if (Array.isArray(interactions)) return { format: "VCR", pass: (await import("./vcr.ts")).readVcr(interactions) }
  if (!memberOf(document, "openapi") && !memberOf(document, "swagger")) throw unknownFormat(file)
  const { readExamples } = await import("../openapi/requests.ts")
  // JSON.parse has rounded the examples' numbers, so JSON is read again.
  return { format: "OpenAPI", pass: await readExamples(file, syntax === "YAML" ? document : undefined) }
}

/** Tells the format by the file's start. Its name only settles what the content leaves open. */
export const openFormat = async (file: TrafficFile): Promise<Opened> => {
  const head = (await headOf(file)).trimStart()
  const lines = head.split(/[\r\n]+/).map((line) => line.trim())
  const first = lines.find((line) => !/^(?:#|\/\/|@|$)/.test(line)) ?? ""
  const extension = /\.(\w+)(?:\.gz)?$/.exec(file.path.toLowerCase())?.[1] ?? ""
  const httpFile = async (): Promise<Opened> => ({ format: ".http", pass: await readHttpFile(file) })

  if (head === "") throw refusal(file, "is empty", "Give a file that holds requests.")
  if (/^[123] \w+ \d+/.test(head))
    return { format: "GoReplay", pass: (await import("./goreplay.ts")).readGoReplay(file) }
  if (
    /^(?:ndjson|jsonl)$/.test(extension) ||
    (head.startsWith("{") && typeof eventIdIn(first) === "string" && !/"(?:item|http_interactions)":/.test(first))
  ) {
    return { format: "corpus", pass: readCorpus(file) }
  }
  if (lines.slice(0, 20).some(isLogLine) && !/^(?:[{#]|curl |---)/.test(head) && !requestLineOf(first))
    return { format: "access log", pass: readAccessLog(file) }
  if (/^(?:\{(?!\{)|\[)/.test(head)) return openDocument(file, await readJson(file), "JSON")
  if (
    /^ya?ml$/.test(extension) ||
    /^(?:---|%YAML|["']?(?:openapi|swagger|http_interactions|interactions)["']?:)/.test(first)
  ) {
    return openDocument(file, await (await import("./yaml.ts")).readYaml(file), "YAML")
  }
  if (requestLineOf(first)) return httpFile()
  if (
    lines.some((line) => /^(?:\$ +)?\S*\bcurl(?:\.exe)? /.test(line)) &&
    !lines.some((line) => /^(?:GET|POST) /.test(line))
  ) {
    return { format: "curl", pass: (await import("./curl.ts")).readCurl(file) }
  }
  if (/^(?:http|rest)$/.test(extension)) return httpFile()
  if (lines.some(isLogLine)) return { format: "access log", pass: readAccessLog(file) }
  throw unknownFormat(file)
}
