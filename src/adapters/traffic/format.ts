import { isLogLine, readAccessLog } from "./access-log.ts"
import { eventIdIn, readCorpus, readCorpusArray } from "./corpus.ts"
import { readCurl } from "./curl.ts"
import type { Pass } from "./draft.ts"
import { environmentFor } from "./environment.ts"
import { headOf, refusal, type TrafficFile } from "./file.ts"
import { readHttpFile } from "./http-file.ts"
import { requestLineOf } from "./http-request.ts"
import { memberOf, readJson } from "./json.ts"
import type { Variables } from "./variables.ts"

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

const openDocument = async (
  file: TrafficFile,
  document: unknown,
  syntax: "JSON" | "YAML",
  environment: Variables,
): Promise<Opened> => {
  const entries = memberOf(document, "log", "entries")
  if (Array.isArray(entries)) return { format: "HAR", pass: (await import("./har.ts")).readHar(entries) }
  const collection = memberOf(document, "collection") ?? document
  if (Array.isArray(memberOf(collection, "item"))) {
    return { format: "Postman", pass: (await import("./postman.ts")).readPostman(collection, file, environment) }
  }
  // PHP's cassettes are a bare list.
  const bare = memberOf(document, "0", "request") ? document : undefined
  const interactions = memberOf(document, "http_interactions") ?? memberOf(document, "interactions") ?? bare
  if (Array.isArray(interactions))
    return { format: "VCR", pass: (await import("./vcr.ts")).readVcr(interactions, environment) }
  if (Array.isArray(memberOf(document, "requests")) && memberOf(document, "order") !== undefined)
    throw refusal(
      file,
      "is a Postman collection of format 1",
      "Import it into Postman, and export it as Collection v2.1.",
    )
  if (Array.isArray(memberOf(document, "values")))
    throw refusal(file, "is a Postman environment", "Give it to --env, and the collection to --from.")
  if (!memberOf(document, "openapi") && !memberOf(document, "swagger")) throw unknownFormat(file)
  const { readExamples } = await import("../openapi/requests.ts")
  // JSON.parse has rounded the examples' numbers, so JSON is read again.
  return { format: "OpenAPI", pass: await readExamples(file, environment, syntax === "YAML" ? document : undefined) }
}

type Kind = "gor" | "corpus" | "array" | "json" | "yaml" | "http" | "curl" | "log"

const YAML_START = /^(?:---|%YAML|["']?(?:openapi|swagger|http_interactions|interactions)["']?:)/

const isCurl = (line: string): boolean => /^(?:(?:[$%]|if|sudo|local|time) +)?\S*\bcurl(?:\.exe)? /.test(line)

/** Tells a file by its start. Its name only settles what that leaves open. */
const kindOf = (head: string, name: string): Kind | undefined => {
  const lines = head.split(/[\r\n]+/).map((line) => line.trim())
  const first = lines.find((line) => !/^(?:#|\/\/|@|$)/.test(line)) ?? ""
  const extension = /\.(\w+)(?:\.gz)?$/.exec(name.toLowerCase())?.[1] ?? ""
  if (/^[123] \w+ \d+/.test(head)) return "gor"
  if (/^\[\s*\{/.test(head))
    return /^\[\s*\{\s*"request":\s*\{\s*"method"/.test(head) && !head.includes('"id":') ? "json" : "array"
  if (extension === "ndjson" || extension === "jsonl") return "corpus"
  if (/^(?:\{(?!\{)|\[(?!\d))/.test(head)) {
    // A Postman collection on one line may have an id too.
    const isEvent = typeof eventIdIn(first) === "string" && (lines[1]?.startsWith("{") || !first.includes('"item":'))
    return isEvent ? "corpus" : "json"
  }
  if (/^ya?ml$/.test(extension) || YAML_START.test(first)) return "yaml"
  if (extension === "http" || extension === "rest" || requestLineOf(first)) return "http"
  if (lines.some(isCurl) || /^#!.*sh\b/.test(head)) return "curl"
  if (lines.some(isLogLine)) return "log"
  if (extension === "json" || extension === "har") return "json"
  return lines.some((line) => /^(?:openapi|swagger):/.test(line)) ? "yaml" : undefined
}

export const openFormat = async (file: TrafficFile, env: string | undefined): Promise<Opened> => {
  const head = (await headOf(file)).trimStart()
  if (head === "") throw refusal(file, "is empty", "Give a file that holds requests.")
  const kind = kindOf(head, file.path)
  const environment = await environmentFor(file, env, kind === "http")
  switch (kind) {
    case "http":
      return { format: ".http", pass: await readHttpFile(file, environment) }
    case "curl":
      return { format: "curl", pass: await readCurl(file, environment) }
    case "log":
      return { format: "access log", pass: readAccessLog(file) }
    case "corpus":
      return { format: "corpus", pass: readCorpus(file) }
    case "array":
      return { format: "corpus", pass: await readCorpusArray(file) }
    case "gor":
      return { format: "GoReplay", pass: (await import("./goreplay.ts")).readGoReplay(file) }
    case "json":
      return openDocument(file, await readJson(file), "JSON", environment)
    case "yaml":
      return openDocument(file, await (await import("./yaml.ts")).readYaml(file), "YAML", environment)
    case undefined:
      throw unknownFormat(file)
  }
}
