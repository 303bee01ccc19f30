import { type Header, OWN_HOST } from "../model/exchange.ts"
import type { RawRequest } from "../model/raw.ts"
import { escapeRegExp } from "../rules/scope.ts"
import type { Rewrite } from "../services/masker.ts"

const NOT_OWN_HOST = "literal.invalid"
const LOOPBACK = ["127.0.0.1", "localhost", "[::1]", "0.0.0.0"]

/** `://` as it stands in text, in JSON that escapes slashes, and inside another URL. */
const SLASHES = String.raw`:(?:\\?/){2}|%3[Aa](?:%2[Ff]){2}`

const sourceOf = ({ hostname, port }: URL): string => {
  const names = (LOOPBACK.includes(hostname) ? LOOPBACK : [hostname]).map(escapeRegExp).join("|")
  // A bare name may be part of an address or of prose, so without a port only a URL counts.
  return port === ""
    ? String.raw`(?<=${SLASHES}|//)(?:${names})(?![\w:-]|\.\w|%3[Aa])`
    : String.raw`(?<![\w.-](?<!%[\dA-Fa-f]{2}))(?:${names})(?::|%3[Aa])${port}(?!\d)`
}

/**
 * Replaces each mention of these origins with the neutral one. An https link to a side that serves plain HTTP stays
 * https, since that was the service's own choice.
 */
export const neutralizer = (origins: ReadonlyArray<string>): Rewrite => {
  const urls = origins.flatMap((origin) => URL.parse(origin) ?? [])
  const hints = urls.map(({ hostname, port }) => port || hostname)
  const isPlain = urls.every(({ protocol }) => protocol === "http:")
  const own = new RegExp(`(?:(https?)(${SLASHES}))?(?:${urls.map(sourceOf).join("|")})`, "g")
  const neutral = (_: string, scheme?: string, slashes?: string): string =>
    scheme === undefined ? OWN_HOST : `${isPlain ? scheme : "http"}${slashes}${OWN_HOST}`
  return (text) => {
    // A rewrite that serves what it copied from fixtures/ has no working link.
    const live = text.includes(OWN_HOST) ? text.replaceAll(OWN_HOST, NOT_OWN_HOST) : text
    return hints.some((hint) => live.includes(hint)) ? live.replace(own, neutral) : live
  }
}

const NEUTRAL = new RegExp(`(?:(https?)(${SLASHES}))?${escapeRegExp(OWN_HOST)}`, "g")

/** Replaces each mention of the neutral origin with this one. */
export const localizer = (origin: string): Rewrite => {
  const { protocol, host } = new URL(origin)
  const local = (_: string, scheme?: string, slashes?: string): string =>
    slashes === undefined
      ? host
      : (scheme === "https" ? scheme : protocol.slice(0, -1)) +
        slashes +
        (slashes.startsWith("%") ? encodeURIComponent(host) : host)
  return (text) => (text.includes(OWN_HOST) ? text.replace(NEUTRAL, local) : text)
}

/** Applies a rewrite to all the text of a request. Bytes that it does not touch stay as they are. */
export const rewritten = (request: RawRequest, rewrite: Rewrite): RawRequest => {
  const body = request.body.toString("latin1")
  const changed = rewrite(body)
  return {
    method: request.method,
    path: rewrite(request.path),
    headers: request.headers.map(([name, value]): Header => [name, rewrite(value)]),
    body: changed === body ? request.body : Buffer.from(changed, "latin1"),
  }
}
