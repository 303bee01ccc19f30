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

const PARTS = ["year", "month", "day", "hour", "minute", "second", "fraction", "zone"] as const
type Part = (typeof PARTS)[number]
const GROUP_NAME = /\?<(\w+)>/g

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
}).map(([name, source]) => {
  // Groups are read by position, which takes half the time. A part that the notation lacks reads the empty last one.
  const groups = [...source.matchAll(GROUP_NAME)].map((match) => match[1])
  const at = Object.fromEntries(PARTS.map((part) => [part, groups.indexOf(part) + 1 || groups.length + 1])) as Record<
    Part,
    number
  >
  return { name, at, pattern: new RegExp(`^${source.replace(GROUP_NAME, "")}()$`) }
})

/** Seconds, milliseconds, microseconds or nanoseconds since 1970, from 2001 to 2286. */
const EPOCH = /^([1-9]\d{9}(?:\d{3}){0,3})(?:\.(\d{1,9}))?$/
const DOT_NET = /^\/Date\((-?\d{1,15})(?:[+-]\d{4})?\)\/$/

const isLeap = (year: number): boolean => year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0)
const DAYS_BEFORE = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365]

const dayOfYear = (year: number, month: number): number => DAYS_BEFORE[month - 1]! + (month > 2 && isLeap(year) ? 1 : 0)

const daysBeforeYear = (year: number): number =>
  (year - 1) * 365 + Math.floor((year - 1) / 4) - Math.floor((year - 1) / 100) + Math.floor((year - 1) / 400) - 719_162

/** Minutes east of UTC, where the zone says. An abbreviation such as CST does not. */
const offsetOf = (zone: string | undefined): number | undefined => {
  if (zone === "Z" || zone === "UTC" || zone === "GMT") return 0
  const parts = /([+-])(\d\d):?(\d\d)?/.exec(zone ?? "")
  return parts === null ? undefined : (parts[1] === "-" ? -1 : 1) * (Number(parts[2]) * 60 + Number(parts[3] ?? 0))
}

const ofCalendar = ({ name, at }: (typeof NOTATIONS)[number], match: RegExpExecArray): Timestamp | undefined => {
  const zone = match[at.zone] || undefined
  const fraction = match[at.fraction] ?? ""
  const year = Number(match[at.year])
  const month = Number(match[at.month]) || MONTHS.indexOf(match[at.month]!) / 3 + 1
  const day = Number(match[at.day])
  const hour = Number(match[at.hour])
  const minute = Number(match[at.minute])
  const second = Number(match[at.second] ?? 0)
  if (month < 1 || month > 12 || day < 1 || day > dayOfYear(year, month + 1) - dayOfYear(year, month)) return undefined
  if (hour > 23 || minute > 59 || second > 60) return undefined
  const offset = offsetOf(zone)
  const zoneStyle = zone === undefined ? "" : zone === "Z" ? "Z" : /\d/.test(zone) ? "offset" : "named"
  return {
    format: `${name} ${zoneStyle}`,
    clock: name === "date" ? "day" : offset === undefined ? "local" : "utc",
    nanoseconds: () => {
      const days = daysBeforeYear(year) + dayOfYear(year, month) + day - 1
      const seconds = ((days * 24 + hour) * 60 + minute - (offset ?? 0)) * 60 + second
      return BigInt(seconds) * 1_000_000_000n + BigInt(fraction.padEnd(9, "0"))
    },
  }
}

/** Reads a value as a point in time, without the host's clock, zone or locale. */
export const timestampOf = (value: Value): Timestamp | undefined => {
  if (!isScalar(value) || value.text.length > 80) return undefined
  for (const notation of value.type === "number" ? [] : NOTATIONS) {
    const match = notation.pattern.exec(value.text)
    if (match !== null) return ofCalendar(notation, match)
  }
  const epoch = EPOCH.exec(value.text)
  if (epoch !== null) {
    const digits = epoch[1]! + (epoch[2] ?? "")
    const nanoseconds = (): bigint => BigInt(digits.padEnd(19, "0").slice(0, 19))
    return { format: `epoch ${value.type} ${epoch[1]!.length}`, clock: "utc", nanoseconds }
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
  if (a === undefined || b === undefined || (EPOCH.test(recorded.text) && EPOCH.test(live.text))) return false
  return secondsApart(a, b) === "0e-9" && !(a.clock === "local" && hasNamedZone(a))
}
