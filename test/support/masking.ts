import type { Header } from "../../src/kernel/model/exchange.ts"
import { NO_SECRETS, type RawObservation, type RawRequest } from "../../src/kernel/model/raw.ts"
import { TOKEN_PATTERN } from "../../src/kernel/model/token.ts"
import type { MaskingSettings } from "../../src/kernel/settings/masking.ts"
import { deriveKey } from "../../src/lab/masking/key.ts"
import { makeMasking } from "../../src/lab/masking/masking.ts"

export const KEY = deriveKey("a key for the masking tests")

export interface Message {
  type?: string
  headers?: Record<string, string> | Header[]
  /** An object is sent as JSON. */
  body?: unknown
}

const parts = ({ type, headers = [], body }: Message) => {
  const isBytes = body === undefined || typeof body === "string" || Buffer.isBuffer(body)
  const declared = type ?? (isBytes ? undefined : "application/json")
  return {
    headers: [
      ...(declared === undefined ? [] : [["Content-Type", declared]]),
      ...(Array.isArray(headers) ? headers : Object.entries(headers)),
    ] as Header[],
    body: Buffer.from(isBytes ? ((body as string) ?? "") : JSON.stringify(body)),
  }
}

export const requestOf = (message: Message & { path?: string } = {}): RawRequest => ({
  method: message.body === undefined ? "GET" : "POST",
  path: message.path ?? "/item",
  ...parts(message),
})

export const observationOf = (message: Message = {}): RawObservation => ({
  response: { status: 200, ...parts(message) },
})

const unchanged = (text: string) => text

/** The real masking, driven with short descriptions of messages. */
export function maskingWith(settings?: MaskingSettings) {
  const masking = makeMasking(KEY, settings)
  const record = (response: Message | RawObservation, request?: Parameters<typeof requestOf>[0]) => {
    const observed = "response" in response ? response : observationOf(response)
    const { content, sealed, secrets } = masking.exchange("items", requestOf(request), observed, unchanged)
    const fixture = { id: "fx-test", ...content }
    const answer = (live: Message | RawObservation, sent = sealed?.secrets ?? NO_SECRETS) =>
      masking.answer(fixture, "response" in live ? live : observationOf(live), sent, unchanged).observed
    return { ...fixture, fixture, sealed, secrets, answer, text: textOf(content.observed) }
  }
  return { masking, record }
}

export const record: ReturnType<typeof maskingWith>["record"] = (...messages) => maskingWith().record(...messages)

export const textOf = ({ response }: { response: { body: object } }) => (response.body as { text: string }).text

/** Each token as `<1>`, `<2>`, … in order of first appearance, and as `#1` where it is a number. */
export function numbered(text: string) {
  const seen: string[] = []
  return text.replace(new RegExp(TOKEN_PATTERN, "g"), (token) => {
    const number = seen.includes(token) ? seen.indexOf(token) + 1 : seen.push(token)
    return token.startsWith("7") ? `#${number}` : `<${number}>`
  })
}
