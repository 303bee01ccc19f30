import { bodyValue } from "../formats/body.ts"
import { cookiesSetBy, cookiesValue, headersValue } from "../formats/headers.ts"
import { jsonValue } from "../formats/json.ts"
import { CHANNELS, type Observation, type Response, type SideEffect } from "../model/exchange.ts"
import { byCodeUnit } from "../model/text.ts"
import { gather } from "../value/gather.ts"
import { groupBy, type Member, objectOf, Value } from "../value/value.ts"
import { TRACING_HEADER, UNCOMPARED_CALL_HEADERS, UNCOMPARED_HEADERS } from "./built-in.ts"

const UNCOMPARED = new Set(UNCOMPARED_HEADERS)
const UNCOMPARED_ON_CALLS = new Set([...UNCOMPARED_HEADERS, ...UNCOMPARED_CALL_HEADERS])
const EMPTY = Value.object([], [])
const RESPONSE_KEYS = ["status", "headers", "cookies", "body"]
const ROOT_KEYS = ["response", ...CHANNELS]
const NO_EFFECTS = ROOT_KEYS.map(() => EMPTY)

type HeaderFilter = (name: string) => boolean

/** Whether a response header is compared, given the adapter's allowlist if it has one. */
export const headerFilter = (allowlist?: ReadonlyArray<string>): HeaderFilter => {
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

const rootOf = (response: ReadonlyArray<Value>, effects: Observation["effects"]): Value => {
  const own = Value.object(RESPONSE_KEYS, response)
  const channels =
    effects && CHANNELS.map((channel) => channelValue(effects.filter((effect) => effect.channel === channel)))
  return Value.object(ROOT_KEYS, channels === undefined ? NO_EFFECTS.with(0, own) : [own, ...channels])
}

/** All that a step did as one value, whose order is the order of comparison. `body` is the response's, already read. */
export const observationValue = ({ response, effects }: Observation, body: Value, isCompared: HeaderFilter): Value => {
  const cookies = isCompared("set-cookie") ? cookiesSetBy(response.headers) : []
  const status = Value.leaf("number", String(response.status))
  const headers = headersValue(response.headers, isCompared)
  return rootOf([status, headers, cookies.length === 0 ? EMPTY : cookiesValue(cookies), body], effects)
}

/** Whether two responses have one status, and header for header differ only where that is not compared. */
export const hasSameHead = (a: Response, b: Response, isCompared: HeaderFilter): boolean =>
  a.status === b.status &&
  a.headers.length === b.headers.length &&
  a.headers.every((ours, at) => {
    const theirs = b.headers[at]!
    return ours[0] === theirs[0] && (ours[1] === theirs[1] || !isCompared(ours[0].toLowerCase()))
  })

/** `observationValue` for an answer with the same head as the one that `like` was read from. */
export const sharingHead = (like: Value, { effects }: Observation, body: Value): Value =>
  rootOf(like.children[0]!.children.with(-1, body), effects)
