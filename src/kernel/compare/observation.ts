import { bodyValue } from "../formats/body.ts"
import { cookiesSetBy, cookiesValue, headersValue } from "../formats/headers.ts"
import { jsonValue } from "../formats/json.ts"
import { CHANNELS, type Observation, type SideEffect } from "../model/exchange.ts"
import { byCodeUnit } from "../model/text.ts"
import { gather, groupBy, type Member, objectOf, Value } from "../value/value.ts"
import { TRACING_HEADER, UNCOMPARED_CALL_HEADERS, UNCOMPARED_HEADERS } from "./built-in.ts"

const UNCOMPARED = new Set(UNCOMPARED_HEADERS)
const UNCOMPARED_ON_CALLS = new Set([...UNCOMPARED_HEADERS, ...UNCOMPARED_CALL_HEADERS])
const EMPTY = Value.object([], [])
const RESPONSE_KEYS = ["status", "headers", "cookies", "body"]
const ROOT_KEYS = ["response", ...CHANNELS]

/** Whether a response header is compared, given the adapter's allowlist if it has one. */
export const headerFilter = (allowlist?: ReadonlyArray<string>): ((name: string) => boolean) => {
  const allowed = new Set(allowlist?.map((name) => name.toLowerCase()))
  return allowlist === undefined ? (name) => !UNCOMPARED.has(name) : (name) => allowed.has(name)
}

/** Messages seldom declare a type, so a payload that is JSON is read as JSON. */
const payloadValue = ({ headers = [], body }: SideEffect): Value => {
  const declared = bodyValue(headers, body!)
  const json = declared.traits?.detail === undefined ? undefined : jsonValue(declared.text)
  return json?.tape === undefined ? declared : json
}

const effectValue = (effect: SideEffect): Value => {
  const attributes = jsonValue(effect.attributes)
  if (attributes.type !== "object") return attributes
  const members = attributes.children.map((child, at): Member => [attributes.keys[at]!, child])
  if (effect.headers !== undefined) {
    const headers =
      effect.channel === "calls"
        ? headersValue(effect.headers, (name) => !UNCOMPARED_ON_CALLS.has(name))
        : gather(
            effect.headers
              .filter(([name]) => !TRACING_HEADER.test(name))
              .map(([name, value]) => [name, Value.string(value)]),
          )
    members.push(["headers", headers])
  }
  if (effect.body !== undefined) members.push(["body", payloadValue(effect)])
  return objectOf(members)
}

const channelValue = (effects: ReadonlyArray<SideEffect>): Value =>
  objectOf(
    [...groupBy(effects, ({ name }) => name)]
      .sort(([a], [b]) => byCodeUnit(a, b))
      .map(([name, same]) => [name, Value.array(same.map(effectValue), { lanes: same.map(({ lane }) => lane ?? -1) })]),
  )

/** All that a step did as one value, whose order is the order of comparison. `body` is the response's, already read. */
export const observationValue = (
  { response, effects }: Observation,
  body: Value,
  isCompared: (header: string) => boolean,
): Value => {
  const cookies = isCompared("set-cookie") ? cookiesSetBy(response.headers) : []
  const status = Value.leaf("number", String(response.status))
  const root = [
    Value.object(RESPONSE_KEYS, [
      status,
      headersValue(response.headers, isCompared),
      cookies.length === 0 ? EMPTY : cookiesValue(cookies),
      body,
    ]),
  ]
  for (const channel of CHANNELS) {
    root.push(effects === undefined ? EMPTY : channelValue(effects.filter((effect) => effect.channel === channel)))
  }
  return Value.object(ROOT_KEYS, root)
}
