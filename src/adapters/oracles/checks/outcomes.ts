import type { Gap, Outcome } from "../../../kernel/model/oracle.ts"

export const posted = (eventId: string): Outcome => ({ status: "posted", eventId })

export const unverifiable = (eventId: string, why: string): Outcome => ({ status: "unverifiable", eventId, why })

export const gap = (eventId: string, field: string, expected: Gap["expected"], actual: Gap["actual"]): Gap => ({
  status: "gap",
  eventId,
  field,
  expected,
  actual,
})

export const groupBy = <A>(items: ReadonlyArray<A>, keyOf: (item: A) => string): Map<string, Array<A>> => {
  const groups = new Map<string, Array<A>>()
  for (const item of items) {
    const key = keyOf(item)
    const group = groups.get(key)
    if (group === undefined) groups.set(key, [item])
    else group.push(item)
  }
  return groups
}
