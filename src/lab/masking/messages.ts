import { isDeepStrictEqual } from "node:util"
import type { Body, Header, Observation, Request, Response, SideEffect } from "../../kernel/model/exchange.ts"
import type { RawObservation, RawRequest, RawResponse, RawSideEffect } from "../../kernel/model/raw.ts"
import { decodeBody, type Decoding } from "../wire/decode.ts"
import { encodeBody } from "../wire/encode.ts"
import { withoutTokens } from "./literal.ts"

export const unchanged = (text: string): string => text

const rewritten = (headers: ReadonlyArray<Header>, { rewrite }: Decoding): Array<Header> =>
  headers.map((header) => {
    const value = rewrite(header[1])
    return value === header[1] ? header : [header[0], value]
  })

export const decodeRequest = ({ method, path, headers, body }: RawRequest, decoding: Decoding): Request => ({
  method,
  path,
  headers,
  body: decodeBody(headers, body, { ...decoding, rewrite: unchanged }),
})

const decodeResponse = ({ status, headers, body }: RawResponse, decoding: Decoding): Response => ({
  status,
  headers: rewritten(headers, decoding),
  body: decodeBody(headers, body, decoding),
})

/** An outbound call's answer is served again as it came, so it is not rewritten. */
const decodeEffect = ({ headers, body, answer, ...rest }: RawSideEffect, decoding: Decoding): SideEffect => ({
  ...rest,
  name: withoutTokens(rest.name),
  attributes: decoding.rewrite(rest.attributes),
  ...(headers && { headers: rewritten(headers, decoding) }),
  ...(body && { body: decodeBody(headers ?? [], body, decoding) }),
  ...(answer && { answer: decodeResponse(answer, { ...decoding, rewrite: unchanged }) }),
})

export const decodeObservation = ({ response, effects }: RawObservation, decoding: Decoding): Observation =>
  effects === undefined
    ? { response: decodeResponse(response, decoding) }
    : { response: decodeResponse(response, decoding), effects: effects.map((effect) => decodeEffect(effect, decoding)) }

const sameHeaders = (a: ReadonlyArray<Header>, b: ReadonlyArray<Header>): boolean =>
  a.length === b.length && a.every(([name, value], at) => name === b[at]![0] && value === b[at]![1])

const sameBody = (a: Body, b: Body): boolean =>
  a.kind === "text" && b.kind === "text" ? a.text === b.text : isDeepStrictEqual(a, b)

/** Whether a masked message encodes to the very bytes that it came from. */
export const survives = (masked: Request | Response, raw: RawRequest | RawResponse): boolean => {
  const { headers, body } = encodeBody(masked.headers, masked.body)
  return sameHeaders(headers, raw.headers) && body.equals(raw.body)
}

/** `live`, made of the recording's own objects wherever they are equal, so that later stages can tell by identity. */
export const sharing = (live: Observation, recorded: Observation): Observation => {
  const { status } = live.response
  const before = recorded.response
  const headers = sameHeaders(live.response.headers, before.headers) ? before.headers : live.response.headers
  const body = sameBody(live.response.body, before.body) ? before.body : live.response.body
  const isSame = status === before.status && headers === before.headers && body === before.body
  const response = isSame ? before : { status, headers, body }
  const effects = isDeepStrictEqual(live.effects, recorded.effects) ? recorded.effects : live.effects
  if (isSame && effects === recorded.effects) return recorded
  return effects === undefined ? { response } : { response, effects }
}
