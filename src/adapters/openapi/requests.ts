import { formatOf } from "../../kernel/formats/media-type.ts"
import { type Header, mediaTypeOf } from "../../kernel/model/exchange.ts"
import { attempt, type Draft, type Found, type Pass, percentEncoded, Unusable, withQuery } from "../traffic/draft.ts"
import type { TrafficFile } from "../traffic/file.ts"
import { multipart, URLENCODED, urlencoded } from "../traffic/form.ts"
import { listOf, memberOf, membersOf } from "../traffic/json.ts"
import { environmentName, fromEnvironment, type Variables } from "../traffic/variables.ts"
import { scalarText } from "../traffic/yaml.ts"
import { type Operation, readOpenApi } from "./document.ts"
import { type Examples, examplesOf, jsonText, plainText } from "./examples.ts"

/** A parameter, or the body (`in` is "body" and `name` is its media type). */
interface Input {
  readonly in: string
  readonly name: string
  readonly required: boolean
  readonly examples: Examples
  readonly definition: unknown
}

const SEPARATORS: Readonly<Record<string, string>> = {
  spaceDelimited: "%20",
  ssv: "%20",
  pipeDelimited: "|",
  pipes: "|",
  tsv: "%09",
}

const textAt = (holder: unknown, key: string): string => scalarText(memberOf(holder, key)) ?? ""

const inputsOf = ({ parameters, definition }: Operation, consumes: string, environment: Variables): Array<Input> => {
  const inputs = parameters.map((parameter): Input => {
    const place = textAt(parameter, "in")
    const required = place === "path" || memberOf(parameter, "required") === true
    const holder = membersOf(memberOf(parameter, "content"))[0]?.[1] ?? parameter
    const name = place === "body" ? consumes || "application/json" : textAt(parameter, "name")
    const given = required ? (fromEnvironment(name) ?? environment(name)) : undefined
    return {
      in: place,
      name,
      required,
      examples: given === undefined ? examplesOf(holder, required || place === "body") : new Map([["", given]]),
      definition: parameter,
    }
  })
  const body = memberOf(definition, "requestBody")
  if (body === undefined) return inputs
  const media = membersOf(memberOf(body, "content")).map(([name, holder]) => ({
    name,
    examples: examplesOf(holder, true),
  }))
  const usable = media.filter(({ examples }) => examples.size > 0)
  const chosen = usable.find(({ name }) => name.includes("json")) ?? usable[0] ?? { name: "", examples: new Map() }
  // Documents often forget `required`, and a write sent without its body would prove little.
  return [...inputs, { in: "body", ...chosen, required: memberOf(body, "required") !== false, definition: body }]
}

/** A value's items, or its names and members in turn. */
const flat = (value: unknown): Array<string> =>
  (Array.isArray(value) ? value : scalarText(value) === undefined ? membersOf(value).flat() : [value]).map(plainText)

const queryOf = ({ name, definition }: Input, value: unknown, isSwagger: boolean): string => {
  const pair = (key: string, item: unknown): string => `${key}=${percentEncoded(plainText(item))}`
  const key = percentEncoded(name)
  if (memberOf(definition, "content") || scalarText(value) !== undefined) return pair(key, value)
  const style = textAt(definition, "style") || textAt(definition, "collectionFormat") || (isSwagger ? "csv" : "form")
  const explodes = memberOf(definition, "explode") ?? /^(?:form|multi|deepObject)$/.test(style)
  if (!explodes)
    return `${key}=${flat(value)
      .map(percentEncoded)
      .join(SEPARATORS[style] ?? ",")}`
  if (Array.isArray(value)) return value.map((item) => pair(key, item)).join("&")
  const keyFor = (member: string): string =>
    style === "deepObject" ? `${key}[${percentEncoded(member)}]` : percentEncoded(member)
  return membersOf(value)
    .map(([member, item]) => pair(keyFor(member), item))
    .join("&")
}

const payloadOf = (type: string, value: unknown, given: ReadonlyArray<Header>): Pick<Draft, "headers" | "body"> => {
  const headers: ReadonlyArray<Header> = [...given, ["content-type", type.includes("*") ? "application/json" : type]]
  const format = formatOf(mediaTypeOf(headers))
  // Many documents give a JSON example as text.
  if (typeof value === "string" && (format !== "json" || /^\s*[{[]/.test(value))) return { headers, body: value }
  if (format === "json") return { headers, body: jsonText(value) }
  const fields = membersOf(value).flatMap(([name, member]) =>
    (Array.isArray(member) ? member : [member]).map((item) => ({ name, value: plainText(item) })),
  )
  if (format === "form") return { headers, body: urlencoded(fields) }
  if (type.startsWith("multipart/")) return multipart(fields, given)
  if (scalarText(value) === undefined) throw new Unusable("its body's example is not text of its media type")
  return { headers, body: plainText(value) }
}

const draftOf = (
  operation: Operation,
  inputs: ReadonlyArray<Input>,
  example: string,
  form: string,
  isSwagger: boolean,
): Draft => {
  if (inputs.some(({ definition }) => definition === null || memberOf(definition, "$ref")))
    throw new Unusable("it depends on a $ref that is remote or broken")
  const lacking = inputs.find(({ required, examples }) => required && examples.size === 0)
  if (lacking)
    throw new Unusable(
      lacking.in === "body"
        ? "its body has no example"
        : `its parameter ${lacking.name} has no example (set ${environmentName(lacking.name)})`,
    )
  const valued = (place: string): Array<readonly [Input, unknown]> =>
    inputs
      .filter((input) => input.in === place && input.examples.size > 0)
      .map((input) => [
        input,
        input.examples.get(input.examples.has(example) ? example : [...input.examples.keys()][0]!),
      ])

  const path = operation.template.replace(/\{([^{}]+)\}/g, (_, name: string) => {
    const [input, value] = valued("path").find(([parameter]) => parameter.name === name) ?? []
    if (input === undefined) throw new Unusable("its path has a parameter that is not described")
    const style = textAt(input.definition, "style")
    if (scalarText(value) === undefined && (style === "label" || style === "matrix"))
      throw new Unusable("it has a list in a label or matrix parameter")
    return (style === "label" ? "." : style === "matrix" ? `;${name}=` : "") + flat(value).map(percentEncoded).join(",")
  })
  const url = valued("query")
    .map(([input, value]) => queryOf(input, value, isSwagger))
    .reduce(withQuery, operation.bases[0] + path)
  const headers = [
    ...valued("header").map(([{ name }, value]): Header => [name, flat(value).join(",")]),
    ...valued("cookie").map(([{ name }, value]): Header => [
      "cookie",
      `${name}=${flat(value).map(percentEncoded).join(",")}`,
    ]),
  ]
  const fields = valued("formData").map(([{ name }, value]) => [name, value])
  const [body] = valued("body")
  const payload = body
    ? payloadOf(body[0].name, body[1], headers)
    : fields.length > 0
      ? payloadOf(form, Object.fromEntries(fields), headers)
      : { headers }
  return { method: operation.method, url, ...payload }
}

/** One request for each operation and each name among its examples. */
export const readExamples = async (file: TrafficFile, environment: Variables, parsed?: unknown): Promise<Pass> => {
  const { root, operations, unread } = await readOpenApi(file, parsed)
  const isSwagger = memberOf(root, "swagger") !== undefined
  const entriesOf = (operation: Operation): Array<Found> => {
    const types = listOf(memberOf(operation.definition, "consumes") ?? memberOf(root, "consumes")).map(
      (type) => scalarText(type) ?? "",
    )
    const inputs = inputsOf(operation, types.find((type) => type.includes("json")) ?? types[0] ?? "", environment)
    const form = types.find((type) => type.includes("form")) ?? URLENCODED
    const names = [...new Set(inputs.flatMap(({ examples }) => (examples.size > 1 ? [...examples.keys()] : [])))]
    return (names.length === 0 ? [""] : names).map((name, at) =>
      attempt(`${operation.method} ${operation.template}${names.length > 1 ? `, example ${at + 1}` : ""}`, () =>
        draftOf(operation, inputs, name, form, isSwagger),
      ),
    )
  }
  return function* () {
    for (const operation of operations) yield entriesOf(operation)
    yield unread.map((place) => ({
      place,
      skipped: "it depends on a $ref that is remote or broken",
    }))
  }
}
