import * as Effect from "effect/Effect"
import type { Side } from "../../kernel/model/exchange.ts"
import { InvalidInput } from "../../kernel/model/failure.ts"
import { TargetNotAllowed } from "../../kernel/model/unverifiable.ts"
import { isAllowedHost } from "../../kernel/settings/allowlist.ts"

export const portOf = (url: URL): number => Number(url.port || (url.protocol === "https:" ? 443 : 80))

/** The host as a socket wants it: an IPv6 address has no brackets. */
export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, "")

/** A side's `url`, once requests may go there. No message repeats it, since a mistyped one may hold a password. */
export const allowedUrl = (
  side: Side,
  text: string,
  allowHosts: ReadonlyArray<string> = [],
): Effect.Effect<URL, InvalidInput | TargetNotAllowed> => {
  const url = URL.parse(text)
  if (url === null || !["http:", "https:"].includes(url.protocol) || url.search !== "" || url.hash !== "") {
    return new InvalidInput({
      problem: `\`${side}.url\` is not an http or https URL without a query.`,
      next: "Write it like http://127.0.0.1:4001 in harness.config.ts.",
    })
  }
  if (url.username !== "" || url.password !== "") {
    return new InvalidInput({
      problem: `\`${side}.url\` holds credentials, which would end up in the evidence.`,
      next: 'Take them out, and set `headers: { authorization: { env: "NAME" } }` on the target.',
    })
  }
  return isAllowedHost(url.hostname, allowHosts, portOf(url))
    ? Effect.succeed(url)
    : new TargetNotAllowed({
        detail: `${url.hostname}, the host of \`${side}.url\`, is off loopback and not in \`allowHosts\`.`,
        remedy: `If requests may go there, add "${url.hostname}" to the adapter's \`allowHosts\`.`,
      })
}
