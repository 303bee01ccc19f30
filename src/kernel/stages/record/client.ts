import type { CookieJar } from "tough-cookie"
import { compareAlone, makeComparer } from "../../compare/comparer.ts"
import { idsInLinks, isLink } from "../../compare/links.ts"
import { isIdName, nameOf } from "../../compare/names.ts"
import { idOf, LONG_ID } from "../../compare/renaming.ts"
import { cookiesSetBy } from "../../formats/headers.ts"
import type { Pairing } from "../../model/answer.ts"
import { headerOf, OWN_HOST } from "../../model/exchange.ts"
import type { RawRequest, RawResponse } from "../../model/raw.ts"
import { detached } from "../../model/text.ts"
import { isToken, unmasked } from "../../model/token.ts"
import { carryInto, idFits, VALIDATORS } from "../../replay/carry.ts"
import { keyOf } from "../../replay/plan.ts"
import type { MaskedExchange } from "../../services/masker.ts"
import { timestampOf } from "../../value/timestamp.ts"
import { isScalar } from "../../value/value.ts"

const urlOf = ({ path }: RawRequest): string => `https://${OWN_HOST}${path}`

/** Legacy is the only host, so a cookie is its own whatever domain it names. */
const withoutDomain = (cookie: string): string => cookie.replace(/;\s*domain=[^;]*/gi, "")

/**
 * Plays the client of a traffic file. Where the file has its own responses, what legacy now gives in place of their
 * values goes into the later requests; no rule is needed, because a first recording has none. Where it has no
 * responses, cookies are kept as a browser would keep them.
 */
export class Client {
  private readonly comparer = makeComparer([])
  private readonly replacements = new Map<string, string>()
  private jar: CookieJar | undefined

  constructor(private readonly mask: (request: RawRequest, response: RawResponse) => MaskedExchange) {}

  prepare(request: RawRequest): RawRequest {
    const carried =
      this.replacements.size === 0
        ? request
        : carryInto(
            request,
            (value, place) =>
              this.replacements.get(keyOf(value, place)) ??
              (idFits(value, place, isIdName) ? this.replacements.get(`=${value}`) : undefined),
          )
    const cookies =
      headerOf(request.headers, "cookie") === undefined ? this.jar?.getCookieStringSync(urlOf(request)) : undefined
    return cookies ? { ...carried, headers: [...carried.headers, ["Cookie", cookies]] } : carried
  }

  async learn(request: RawRequest, live: RawResponse, filed: RawResponse | undefined): Promise<void> {
    if (filed !== undefined) return this.pair(request, filed, live)
    for (const [name, value] of live.headers) {
      if (name.toLowerCase() !== "set-cookie") continue
      this.jar ??= new (await import("tough-cookie")).CookieJar(undefined, { looseMode: true })
      this.jar.setCookieSync(withoutDomain(value), urlOf(request), { ignoreError: true })
    }
  }

  private pair(request: RawRequest, filed: RawResponse, live: RawResponse): void {
    const [before, now] = [this.mask(request, filed), this.mask(request, live)]
    const remember = (key: string, value: string): unknown => this.replacements.set(detached(key), detached(value))
    for (const { path, recorded: a, live: b } of compareAlone(
      this.comparer,
      this.comparer.read(before.content),
      now.content.observed,
    ).differences) {
      if (a === undefined || b === undefined || !isScalar(a) || a.type !== b.type || path[1] === "status") continue
      const name = nameOf(path)
      const isGenerated =
        isToken(a.text) ||
        (a.text.length >= LONG_ID && /^\S*\d\S*$/.test(a.text) && a.type === "string" && !timestampOf(a))
      const own: Array<Pairing> = isGenerated || isIdName(name) ? [[idOf(a), idOf(b)]] : []
      const pairings = isLink(name, a.text)
        ? idsInLinks(...([a, b].map(({ text }) => text.replace(/^https?:\/\/[^/]+/, "")) as [string, string]))
        : own
      for (const [ours, theirs] of pairings ?? []) {
        const raw = unmasked(ours, before.secrets)
        if (ours !== theirs && (path[1] !== "cookies" || raw.length >= LONG_ID))
          remember(`=${raw}`, unmasked(theirs, now.secrets))
      }
    }
    const liveCookies = cookiesSetBy(live.headers)
    for (const { name, value } of cookiesSetBy(filed.headers)) {
      const given = liveCookies.findLast((cookie) => cookie.name === name)
      if (given !== undefined) remember(keyOf(value, { in: "cookie", name }), given.value)
    }
    for (const name of VALIDATORS) {
      const [old, given] = [headerOf(filed.headers, name), headerOf(live.headers, name)]
      if (old !== undefined && given !== undefined) remember(keyOf(old, { in: "validator" }), given)
    }
  }
}
