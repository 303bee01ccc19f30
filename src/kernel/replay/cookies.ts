import { cookiesSetBy, type SetCookie } from "../formats/headers.ts"
import type { Header, Side } from "../model/exchange.ts"
import { detached } from "../model/text.ts"
import { LONG_ID } from "../compare/renaming.ts"
import type { Given, Planned, Slot } from "./plan.ts"

// A rewrite may name its session cookie otherwise, or renew it at other steps. A browser would follow it.

/** The cookies that one side has set for one client, and that the recording has no place for. */
export type Jar = Map<string, Given>

const NO_SLOTS: ReadonlyArray<Slot> = []

const cookiesSent = ({ needs }: Planned): ReadonlyArray<Slot> =>
  needs === undefined ? NO_SLOTS : [...needs.values()].filter(({ source }) => source === "cookie")

/** A client is known by its newest long cookie. A short one, such as a language, is shared by many. */
const jarOf = (sent: ReadonlyArray<Slot>, side: Side): Jar | undefined =>
  sent.filter(({ recorded }) => recorded.length >= LONG_ID).sort((a, b) => b.position - a.position)[0]?.jars?.[side]

const isDeletion = ({ value, attributes }: SetCookie): boolean =>
  value === "" || attributes.some((attribute) => /^(?:max-age=[0-]|expires=.*\b19\d\d\b)/i.test(attribute))

/** Notes what a side's answer did to its client's cookies, where the recording did something else. */
export const followCookies = (
  planned: Planned,
  side: Side,
  masked: ReadonlyArray<Header>,
  raw: ReadonlyArray<Header>,
): void => {
  const sent = cookiesSent(planned)
  if (sent.length === 0 && planned.gives[0]?.source !== "cookie") return
  const recorded = planned.gives.filter(({ source }) => source === "cookie")
  const jar = jarOf(sent, side) ?? new Map<string, Given>()
  const sentAs = (name: string | undefined): Slot | undefined => sent.find((slot) => slot.name === name)
  for (const slot of recorded) {
    slot[side] ??= sentAs(slot.name)?.[side]
    slot.jars = { ...slot.jars, [side]: jar }
  }
  const live = cookiesSetBy(masked)
  for (const [at, cookie] of cookiesSetBy(raw).entries()) {
    if (recorded.some((slot) => slot.name === cookie.name)) jar.delete(cookie.name)
    else {
      const given = { live: detached(live[at]!.value), raw: detached(cookie.value) }
      const renewed = sentAs(cookie.name)
      if (renewed !== undefined) renewed[side] = given
      else if (isDeletion(cookie)) jar.delete(cookie.name)
      else jar.set(detached(cookie.name), given)
    }
  }
}

/** The headers with the client's own cookies added, which are also entered in `secrets`. */
export const withOwnCookies = (
  planned: Planned,
  side: Side,
  headers: ReadonlyArray<Header>,
  secrets: Map<string, string>,
): ReadonlyArray<Header> => {
  const jar = jarOf(cookiesSent(planned), side)
  const at = jar?.size ? headers.findIndex(([name]) => name.toLowerCase() === "cookie") : -1
  if (jar === undefined || at < 0) return headers
  const [name, value] = headers[at]!
  const others = value.split(/;\s*/).filter((pair) => !jar.has(pair.slice(0, pair.indexOf("="))))
  for (const { live, raw } of jar.values()) if (live !== raw) secrets.set(live, raw)
  return headers.with(at, [name, [...others, ...[...jar].map(([key, { raw }]) => `${key}=${raw}`)].join("; ")])
}
