import type { BillingEvent, Gap, OracleReport, Outcome } from "../../kernel/model/oracle.ts"
import { gap, unverifiable } from "./checks/outcomes.ts"

const EXAMPLES = 10
const WEIGHT: Readonly<Record<Outcome["status"], number>> = {
  "no-posting-expected": 0,
  posted: 1,
  unverifiable: 2,
  gap: 3,
}

export interface Tally extends Pick<
  OracleReport,
  "window" | "posted" | "noPostingExpected" | "gaps" | "unverifiable" | "whyUnverifiable"
> {
  /** Not masked yet. */
  readonly firstGaps: ReadonlyArray<Gap>
}

export const isOutcome = (value: unknown): value is Outcome => {
  const { status = "", eventId, field } = (value ?? {}) as Partial<Gap>
  return Object.hasOwn(WEIGHT, status) && typeof eventId === "string" && (status !== "gap" || typeof field === "string")
}

/** An event counts once, by the worst that was said of it. Silence is a pass only where no posting is expected. */
const classOf = ({ id, movement }: BillingEvent, said: Outcome | undefined): Outcome => {
  if (movement === "none" && said?.status !== "gap") return { status: "no-posting-expected", eventId: id }
  if (said !== undefined) return said
  return unverifiable(
    id,
    movement === "unknown" ? "its type is in none of the lists under `types`" : "the oracle said nothing of it",
  )
}

export const tally = (events: ReadonlyArray<BillingEvent>, outcomes: ReadonlyArray<Outcome>): Tally => {
  const worst = new Map<string, Outcome>()
  for (const outcome of outcomes) {
    const earlier = worst.get(outcome.eventId)
    if (earlier === undefined || WEIGHT[outcome.status] > WEIGHT[earlier.status]) worst.set(outcome.eventId, outcome)
  }

  const counts = { posted: 0, "no-posting-expected": 0, unverifiable: 0, gap: 0 }
  const firstGaps: Array<Gap> = []
  let whyUnverifiable: string | undefined
  const count = (outcome: Outcome): void => {
    counts[outcome.status]++
    if (outcome.status === "gap" && firstGaps.length < EXAMPLES) firstGaps.push(outcome)
    if (outcome.status === "unverifiable") whyUnverifiable ??= outcome.why
  }

  const seen = new Set<string>()
  let from = events[0]?.occurredAt ?? ""
  let to = from
  for (const event of events) {
    count(seen.has(event.id) ? gap(event.id, "timesListed", 1, 2) : classOf(event, worst.get(event.id)))
    seen.add(event.id)
    if (event.occurredAt < from) from = event.occurredAt
    if (event.occurredAt > to) to = event.occurredAt
  }
  // What is said of anything but an event can only count against the feed.
  for (const outcome of outcomes)
    if (WEIGHT[outcome.status] > WEIGHT.posted && !seen.has(outcome.eventId)) count(outcome)

  return {
    window: { from, to },
    posted: counts.posted,
    noPostingExpected: counts["no-posting-expected"],
    gaps: counts.gap,
    unverifiable: counts.unverifiable,
    firstGaps,
    ...(whyUnverifiable === undefined ? {} : { whyUnverifiable }),
  }
}
