import type { BillingEvent, Gap, Outcome } from "../../../kernel/model/oracle.ts"

export const posted = (eventId: string): Outcome => ({ status: "posted", eventId })

export const unverifiable = (eventId: string, why: string): Outcome => ({ status: "unverifiable", eventId, why })

export const gap = (eventId: string, field: string, expected: Gap["expected"], actual: Gap["actual"]): Gap => ({
  status: "gap",
  eventId,
  field,
  expected,
  actual,
})

/**
 * An event of an unknown type, or without a key, may be what accounts for a row. Such a row is no proof of a gap.
 * This gives the outcome that stands for the row of `key`.
 */
export const unlessInDoubt = (
  events: ReadonlyArray<BillingEvent>,
  field: "orderId" | "reference",
): ((key: string, outcome: Outcome) => Outcome) => {
  const doubts = new Set<string | undefined>()
  for (const event of events) {
    const isInDoubt = event.movement === "unknown" ? event.amount !== undefined : event[field] === undefined
    if (isInDoubt && event.movement !== "none") doubts.add(event[field])
  }
  return (key, outcome) =>
    outcome.status === "gap" && (doubts.has(key) || doubts.has(undefined))
      ? unverifiable(outcome.eventId, `an event of an unknown type, or with no ${field}, may account for a difference`)
      : outcome
}
