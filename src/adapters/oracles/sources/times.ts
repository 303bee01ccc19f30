/** Which comes first in a date such as 01/02/2027. */
export type DateOrder = "day" | "month"

const YEAR_FIRST = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)/
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4})/
const NAMED = /^(?:(\d\d?)[ -]([a-z]{3,9})\.?|([a-z]{3,9})\.? (\d\d?)),?[ -](\d{4})/i
const CLOCK = /^(?:[T ](\d\d?:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/
const MONTHS = "january february march april may june july august september october november december".split(" ")

type Found = readonly [written: string, year: string, month: string, day: string]

const dateIn = (cell: string, order: DateOrder | undefined): Found | undefined => {
  const iso = YEAR_FIRST.exec(cell)
  if (iso !== null) return [iso[0], iso[1]!, iso[2]!, iso[3]!]
  const named = NAMED.exec(cell)
  if (named !== null) {
    const month = MONTHS.findIndex((name) => name.startsWith((named[2] ?? named[3]!).toLowerCase())) + 1
    return [named[0], named[5]!, String(month), named[1] ?? named[4]!]
  }
  const [written, first = "", mark, second = "", year = ""] = YEAR_LAST.exec(cell) ?? []
  if (written === undefined) return undefined
  // Nobody writes the month first with points.
  if (mark === "." || order === "day" || Number(first) === Number(second)) return [written, year, second, first]
  return order === "month" ? [written, year, first, second] : undefined
}

/** In ISO 8601. A time without a zone is in UTC, whatever the machine's is. */
export const readTime = (cell: string, bareDateAt: string, order: DateOrder | undefined): string | undefined => {
  const [written, year, month = "", day = ""] = dateIn(cell, order) ?? []
  const clock = written === undefined ? null : CLOCK.exec(cell.slice(written.length))
  if (clock === null) return undefined
  const [, time = bareDateAt, zone = "Z"] = clock
  const date = `${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`
  // Date would read 30 February as a day in March.
  if (new Date(date).getUTCDate() !== Number(day)) return undefined
  const offset = zone === "UTC" ? "Z" : /^[+-]\d\d$/.test(zone) ? `${zone}:00` : zone
  return new Date(`${date}T${time[1] === ":" ? "0" : ""}${time}${offset}`).toJSON() ?? undefined
}

/** The order that a date can only be read in: `31/01/2027` shows one, and `01/02/2027` does not. */
export const orderShownBy = (cell: string): DateOrder | undefined => {
  const [, first, , second] = YEAR_LAST.exec(cell) ?? []
  return Number(first) > 12 ? "day" : Number(second) > 12 ? "month" : undefined
}
