import { $RefParser, JSONParserErrorGroup } from "@apidevtools/json-schema-ref-parser"
import path from "node:path"
import { fileURLToPath, pathToFileURL } from "node:url"
import { openFile, refusal, type TrafficFile } from "../traffic/file.ts"
import { locate } from "../traffic/included.ts"
import { listOf, memberOf, membersOf } from "../traffic/json.ts"
import { readYaml, scalarText } from "../traffic/yaml.ts"

/** One operation of an OpenAPI 3 or Swagger 2 document. A reference that was not followed stands as null. */
export interface Operation {
  readonly method: string
  readonly template: string
  /** The paths of its servers, without a closing slash. There is at least one, which may be empty. */
  readonly bases: ReadonlyArray<string>
  readonly parameters: ReadonlyArray<unknown>
  readonly definition: unknown
}

export interface OpenApi {
  readonly root: unknown
  readonly operations: ReadonlyArray<Operation>
  /** The paths whose whole description is behind a reference that was not followed. */
  readonly unread: ReadonlyArray<string>
}

const METHOD = /^(?:get|put|post|delete|options|head|patch|trace|query)$/

/** Follows references within the document and to files beside it, and never to a URL. */
const dereference = async (file: TrafficFile, document: object): Promise<unknown> => {
  const parser = new $RefParser()
  const sibling = async ({ url }: { url: string }): Promise<unknown> =>
    readYaml(await openFile(locate(file, url.startsWith("file:") ? fileURLToPath(url) : decodeURI(url))))
  const options = {
    continueOnError: true,
    resolve: {
      http: false,
      file: { canRead: ({ url }: { url: string }) => !/^(?!file:)[a-z][a-z\d+.-]+:/i.test(url), read: sibling },
    },
  }
  try {
    await parser.dereference(pathToFileURL(path.resolve(file.path)).href, document, options as never)
  } catch (cause) {
    if (!(cause instanceof JSONParserErrorGroup)) {
      throw refusal(
        file,
        "has references that cannot be resolved",
        "Bundle it into one valid document, then run the command again.",
      )
    }
  }
  return parser.schema
}

const baseOf = (server: unknown): string =>
  (scalarText(memberOf(server, "url")) ?? "")
    .replace(/\{([^{}]+)\}/g, (_, name: string) => scalarText(memberOf(server, "variables", name, "default")) ?? "")
    .replace(/^(?:[^/]*\/\/)?[^/]*/, "")
    .replace(/\/$/, "")

const keyOf = (parameter: unknown): string =>
  `${scalarText(memberOf(parameter, "in"))} ${scalarText(memberOf(parameter, "name"))}`

const operationsAt = (root: unknown, template: string, item: unknown): Array<Operation> =>
  membersOf(item)
    .filter(([key]) => METHOD.test(key))
    .map(([method, definition]) => {
      const servers = [definition, item, root]
        .map((owner) => listOf(memberOf(owner, "servers")))
        .find((list) => list.length > 0)
      const parameters = [item, definition].flatMap((owner) => listOf(memberOf(owner, "parameters")))
      return {
        method: method.toUpperCase(),
        template,
        bases: (servers ?? [{ url: memberOf(root, "basePath") }]).map(baseOf),
        parameters: [...new Map(parameters.map((parameter) => [keyOf(parameter), parameter])).values()],
        definition,
      }
    })

export const readOpenApi = async (file: TrafficFile, parsed?: unknown): Promise<OpenApi> => {
  const document = parsed ?? (await readYaml(file))
  if (!memberOf(document, "openapi") && !memberOf(document, "swagger")) {
    throw refusal(
      file,
      "is not an OpenAPI document",
      "Name a JSON or YAML file that has an `openapi` or `swagger` member.",
    )
  }
  const root = await dereference(file, document as object)
  const paths = membersOf(memberOf(root, "paths")).filter(([template]) => template.startsWith("/"))
  return {
    root,
    operations: paths.flatMap(([template, item]) => operationsAt(root, template, item)),
    unread: paths.filter(([, item]) => item === null || memberOf(item, "$ref")).map(([template]) => template),
  }
}
