import { isScalar, type Value } from "./value.ts"

export interface Timestamp {
  /** Its notation, apart from how many fractional digits it has: many libraries trim trailing zeros. */
  readonly format: string
  /** What it is measured against. Times on different clocks have no distance. */
  readonly clock: "utc" | "local" | "day"
  readonly nanoseconds: () => bigint
}

const MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
const DAY_NAME = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6}"
const MONTH_NAME = "(?<month>Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
const TIME = String.raw`(?<hour>\d\d):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d{1,9}))?)?`
const ZONE = String.raw`(?<zone>[A-Z]{1,5}|(?:GMT)?[+-]\d\d(?::?\d\d)?)`

const WALL_CLOCK = String.raw`(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:\.(?<fraction>\d{1,9}))?)?(?:\s?(?<half>[AaPp][Mm]))?`

const PARTS = ["year", "month", "day", "hour", "minute", "second", "fraction", "zone", "half"] as const
type Part = (typeof PARTS)[number]
const GROUP_NAME = /\?<(\w+)>/g

/** 1/2/2031 is read with the month first, unless it cannot be one. */
const EITHER_ORDER = "numeric"

const NOTATIONS = Object.entries({
  iso: String.raw`(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)T${TIME}${ZONE}?(?:\[[\w/+-]+\])?`,
  sql: String.raw`(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d) ${TIME}(?: ?${ZONE})?`,
  date: String.raw`(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)`,
  slashes: String.raw`(?<year>\d{4})/(?<month>\d\d)/(?<day>\d\d) ${TIME}(?: ${ZONE})?`,
  basic: String.raw`(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)T(?<hour>\d\d)(?<minute>\d\d)(?<second>\d\d)${ZONE}?`,
  http: String.raw`(?:${DAY_NAME}, )?(?<day>\d\d?)[ -]${MONTH_NAME}[ -](?<year>\d{4}) ${TIME} ${ZONE}`,
  ctime: String.raw`${DAY_NAME} ${MONTH_NAME} +(?<day>\d\d?) ${TIME}(?: ${ZONE})? (?<year>\d{4})`,
  script: String.raw`${DAY_NAME} ${MONTH_NAME} (?<day>\d\d) (?<year>\d{4}) ${TIME} ${ZONE}(?: \([^)]*\))?`,
  log: String.raw`(?<day>\d\d)/${MONTH_NAME}/(?<year>\d{4}):${TIME} ${ZONE}`,
  compact: String.raw`(?<year>(?:19|20)\d\d)(?<month>\d\d)(?<day>\d\d)(?<hour>\d\d)(?<minute>\d\d)(?<second>\d\d)`,
  written: String.raw`${MONTH_NAME}[a-z]{0,6} (?<day>\d\d?), (?<year>\d{4})(?:,| at)? ${WALL_CLOCK}`,
  dotted: String.raw`(?<day>\d\d?)\.(?<month>\d\d?)\.(?<year>\d{4}),? ${WALL_CLOCK}`,
  [EITHER_ORDER]: String.raw`(?<month>\d\d?)[/-](?<day>\d\d?)[/-](?<year>\d{4}),? ${WALL_CLOCK}`,
}).map(([name, source]) => {
  // Groups are read by position, which takes half the time. A part that the notation lacks reads the empty last one.
  const groups = [...source.matchAll(GROUP_NAME)].map((match) => match[1])
  const at = Object.fromEntries(PARTS.map((part) => [part, groups.indexOf(part) + 1 || groups.length + 1])) as Record<
    Part,
    number
  >
  const formats = { none: `${name} `, Z: `${name} Z`, offset: `${name} offset`, named: `${name} named` }
  return { name, at, formats, pattern: new RegExp(`^${source.replace(GROUP_NAME, "")}()$`) }
})

/** Seconds, milliseconds, microseconds or nanoseconds since 1970, from 2001 to 2286. */
const EPOCH = /^[1-9]\d{9}(?:\d{3}){0,3}(?:\.\d{1,9})?$/
const EPOCH_FORMATS = ["number", "string"].map((type) =>
  Array.from({ length: 20 }, (_, digits) => `epoch ${type} ${digits}`),
)
const DOT_NET = /^\/Date\((-?\d{1,15})(?:[+-]\d{4})?\)\/$/

const isLeap = (year: number): boolean => year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0)
const DAYS_BEFORE = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365]

const dayOfYear = (year: number, month: number): number => DAYS_BEFORE[month - 1]! + (month > 2 && isLeap(year) ? 1 : 0)

const daysBeforeYear = (year: number): number =>
  (year - 1) * 365 + Math.floor((year - 1) / 4) - Math.floor((year - 1) / 100) + Math.floor((year - 1) / 400) - 719_162

const isUtc = (zone: string): boolean => zone === "Z" || zone === "UTC" || zone === "GMT"

const OFFSET = /([+-])(\d\d):?(\d\d)?/

/** Minutes east of UTC. An abbreviation such as CST does not say, and counts as none. */
const offsetOf = (zone: string): number => {
  const parts = OFFSET.exec(zone)
  return parts === null ? 0 : (parts[1] === "-" ? -1 : 1) * (Number(parts[2]) * 60 + Number(parts[3] ?? 0))
}

/** `Number` for a few digits, in a third of its time. */
const countOf = (digits = ""): number => {
  let count = 0
  for (let at = 0; at < digits.length; at++) count = count * 10 + digits.charCodeAt(at) - 0x30
  return count
}

const ofCalendar = (
  { name, at, formats }: (typeof NOTATIONS)[number],
  match: RegExpExecArray,
): Timestamp | undefined => {
  const zone = match[at.zone] ?? ""
  const year = countOf(match[at.year])
  let month = match[at.month]!.length < 3 ? countOf(match[at.month]) : MONTHS.indexOf(match[at.month]!) / 3 + 1
  let day = countOf(match[at.day])
  if (name === EITHER_ORDER && month > 12) [month, day] = [day, month]
  const half = match[at.half]
  const hour = half ? (countOf(match[at.hour]) % 12) + (/p/i.test(half) ? 12 : 0) : countOf(match[at.hour])
  const minute = countOf(match[at.minute])
  const second = countOf(match[at.second])
  if (month < 1 || month > 12 || day < 1 || day > dayOfYear(year, month + 1) - dayOfYear(year, month)) return undefined
  // Year 1 is what Go and .NET write for a time that was never set.
  if (year <= 1 || hour > 23 || minute > 59 || second > 60) return undefined
  const style = zone === "" ? "none" : zone === "Z" ? "Z" : OFFSET.test(zone) ? "offset" : "named"
  return {
    format: formats[style],
    clock: name === "date" ? "day" : style === "offset" || isUtc(zone) ? "utc" : "local",
    nanoseconds: () => {
      const days = daysBeforeYear(year) + dayOfYear(year, month) + day - 1
      const seconds = ((days * 24 + hour) * 60 + minute - offsetOf(zone)) * 60 + second
      return BigInt(seconds) * 1_000_000_000n + BigInt((match[at.fraction] ?? "").padEnd(9, "0"))
    },
  }
}

/** Reads a value as a point in time, without the host's clock, zone or locale. */
export const timestampOf = (value: Value): Timestamp | undefined => {
  if (!isScalar(value) || value.text.length > 80) return undefined
  const { type, text } = value
  if (text[4] !== "-" && EPOCH.test(text)) {
    const point = text.indexOf(".")
    const nanoseconds = (): bigint => BigInt(text.replace(".", "").padEnd(19, "0").slice(0, 19))
    return {
      format: EPOCH_FORMATS[type === "number" ? 0 : 1]![point < 0 ? text.length : point]!,
      clock: "utc",
      nanoseconds,
    }
  }
  if (type === "number") return undefined
  for (const notation of NOTATIONS) {
    const match = notation.pattern.exec(text)
    if (match !== null) return ofCalendar(notation, match)
  }
  const dotNet = DOT_NET.exec(value.text)
  return dotNet === null
    ? undefined
    : { format: ".net", clock: "utc", nanoseconds: () => BigInt(dotNet[1]!) * 1_000_000n }
}

/** The distance as a decimal, if the two are on one clock. */
export const secondsApart = (a: Timestamp, b: Timestamp): string | undefined =>
  a.clock === b.clock && (a.clock !== "local" || a.format === b.format || ![a, b].some(hasNamedZone))
    ? `${a.nanoseconds() - b.nanoseconds()}e-9`
    : undefined

const hasNamedZone = ({ format }: Timestamp): boolean => format.endsWith("named")

/**
 * Whether two values spell one instant. Two bare numbers never do without a rule: 1900000000 against 1900000000000
 * may as well be an amount in the wrong unit.
 */
export const isSameInstant = (recorded: Value, live: Value): boolean => {
  const a = timestampOf(recorded)
  const b = a === undefined ? undefined : timestampOf(live)
  if (a === undefined || b === undefined || /^[\d.]+$/.test(recorded.text + live.text)) return false
  return secondsApart(a, b) === "0e-9" && !(a.clock === "local" && hasNamedZone(a))
}
