import { Unusable } from "../traffic/draft.ts"
import { listOf, memberOf, membersOf } from "../traffic/json.ts"
import { scalarText, Spelled } from "../traffic/yaml.ts"

/** Named examples. Parameters' and a body's examples of one name make one request. */
export type Examples = ReadonlyMap<string, unknown>

const composed = new WeakMap<object, unknown>()

const compose = (schema: unknown): unknown => {
  const at = (key: string): unknown => memberOf(schema, key)
  const own = at("example") ?? listOf(at("examples"))[0] ?? at("const") ?? at("default") ?? listOf(at("enum"))[0]
  if (own !== undefined) return own
  const choice = [...listOf(at("oneOf")), ...listOf(at("anyOf"))].map(fromSchema).find((value) => value !== undefined)
  if (choice !== undefined) return choice
  const item = fromSchema(at("items"))
  if (item !== undefined) return [item]
  const parts = listOf(at("allOf")).map(fromSchema)
  if (parts.length === 1 && at("properties") === undefined) return parts[0]
  const properties = membersOf(at("properties"))
  const members = properties.map(
    ([name, inner]) => [name, memberOf(inner, "readOnly") ? undefined : fromSchema(inner)] as const,
  )
  const value = new Map([...parts.flatMap(membersOf), ...members].filter(([, member]) => member !== undefined))
  const lacks = listOf(at("required")).some(
    (name) => typeof name === "string" && !value.has(name) && !memberOf(at("properties"), name, "readOnly"),
  )
  return lacks || value.size === 0 ? undefined : Object.fromEntries(value)
}

/** A schema's own example, or one put together from those of its parts. Nothing is made up. */
const fromSchema = (schema: unknown): unknown => {
  if (typeof schema !== "object" || schema === null) return undefined
  // The first entry ends a schema that holds itself.
  if (!composed.has(schema)) composed.set(schema, undefined).set(schema, compose(schema))
  return composed.get(schema)
}

/** The examples of a parameter or a media type. Defaults and enumerations count only where a value is `needed`. */
export const examplesOf = (holder: unknown, needed: boolean): Examples => {
  const named = membersOf(memberOf(holder, "examples")).map(
    ([name, example]) => [name, memberOf(example, "value")] as const,
  )
  if (named.some(([, value]) => value !== undefined)) return new Map(named.filter(([, value]) => value !== undefined))
  const schema = memberOf(holder, "schema") ?? holder
  const stated =
    memberOf(holder, "example") ??
    memberOf(holder, "x-example") ??
    memberOf(schema, "example") ??
    listOf(memberOf(schema, "examples"))[0]
  const value = stated ?? (needed ? fromSchema(schema) : undefined)
  return new Map(value === undefined ? [] : [["", value]])
}

/** JSON text in which numbers keep their spelling. YAML aliases can make a value endless, hence the bounds. */
export const jsonText = (example: unknown): string => {
  let values = 0
  const write = (value: unknown, depth: number): string => {
    if (++values > 100_000 || depth > 200) throw new Unusable("its example is too large, or holds itself")
    if (Array.isArray(value)) return `[${value.map((item) => write(item, depth + 1)).join(",")}]`
    const text = scalarText(value)
    if (value instanceof Spelled && /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[-+]?\d+)?$/i.test(text!)) return text!
    if (typeof value !== "object" || value === null) return JSON.stringify(value)
    if (text !== undefined) return JSON.stringify(text)
    return `{${membersOf(value)
      .map(([name, member]) => `${JSON.stringify(name)}:${write(member, depth + 1)}`)
      .join(",")}}`
  }
  return write(example, 0)
}

export const plainText = (value: unknown): string => (value === null ? "" : (scalarText(value) ?? jsonText(value)))
