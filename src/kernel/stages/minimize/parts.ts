import { splitPair } from "../../formats/form.ts"
import { jsonValue } from "../../formats/json.ts"
import { formatOf } from "../../formats/media-type.ts"
import { mediaTypeOf } from "../../model/exchange.ts"
import type { RawRequest } from "../../model/raw.ts"
import { formatField, type Path } from "../../rules/field.ts"
import { withoutQuery } from "../../rules/scope.ts"
import { isContainer, toJson, Value } from "../../value/value.ts"

/**
 * Something that a request can be sent without. It is named by position, which masking keeps, so that one list of
 * parts cuts down both the real request and the masked one that is shown.
 */
export interface Part {
  readonly position: string
  readonly label: string
}

const pairsOf = (text: string): Array<string> => (text === "" ? [] : text.split("&"))
const queryOf = (path: string): Array<string> => pairsOf(path.slice(withoutQuery(path).length + 1))
const isForm = ({ headers }: RawRequest): boolean => formatOf(mediaTypeOf(headers)) === "form"

/** The parts of a masked request. Body members are given one level at a time, below those that have survived. */
export const partsOf = (request: RawRequest, depth: number): Array<Part> => {
  const members = (value: Value, position: string, path: Path): Array<Part> =>
    value.children.flatMap((child, at) => {
      const part = { position: `${position}.${at}`, label: `body member ${formatField([...path, value.stepTo(at)])}` }
      return path.length === depth ? [part] : members(child, part.position, [...path, value.stepTo(at)])
    })
  const text = request.body.toString()
  if (depth > 0) return members(jsonValue(text), "body", [])
  const pairs = (list: Array<string>, where: string, what: string): Array<Part> =>
    list.map((pair, at) => ({ position: `${where}.${at}`, label: `${what} ${splitPair(pair)[0]}` }))
  return [
    ...pairs(queryOf(request.path), "query", "query parameter"),
    ...request.headers.flatMap(([name]) =>
      /^content-/i.test(name) ? [] : [{ position: `header.${name.toLowerCase()}`, label: `header ${name}` }],
    ),
    ...(isForm(request) ? pairs(pairsOf(text), "body", "form field") : members(jsonValue(text), "body", [])),
  ]
}

const pruned = (value: Value, position: string, dropped: ReadonlySet<string>): Value => {
  if (!isContainer(value)) return value
  const kept = [...value.children.keys()].filter((at) => !dropped.has(`${position}.${at}`))
  const children = kept.map((at) => pruned(value.children[at]!, `${position}.${at}`, dropped))
  return value.type === "array"
    ? Value.array(children)
    : Value.object(
        kept.map((at) => value.keys[at]!),
        children,
      )
}

/** The request without the parts at these positions. */
export const without = (request: RawRequest, dropped: ReadonlySet<string>): RawRequest => {
  const keptOf = (pairs: Array<string>, where: string): string =>
    pairs.filter((_, at) => !dropped.has(`${where}.${at}`)).join("&")
  const touches = (where: string): boolean => [...dropped].some((position) => position.startsWith(where))
  const query = keptOf(queryOf(request.path), "query")
  const bodyWithout = (text: string): string =>
    isForm(request) ? keptOf(pairsOf(text), "body") : toJson(pruned(jsonValue(text), "body", dropped))
  return {
    method: request.method,
    path: touches("query") ? withoutQuery(request.path) + (query && `?${query}`) : request.path,
    headers: request.headers.filter(([name]) => !dropped.has(`header.${name.toLowerCase()}`)),
    body: touches("body") ? Buffer.from(bodyWithout(request.body.toString())) : request.body,
  }
}
