import { compareAlone, makeComparer } from "../../src/kernel/compare/comparer.ts"
import { describe } from "../../src/kernel/compare/difference.ts"
import { NO_BODY, type Observation } from "../../src/kernel/model/exchange.ts"
import { type RuleSpec, withDrafts } from "../../src/kernel/model/rule.ts"

export const observed = (
  body: unknown,
  type = "application/json",
  headers: Array<[string, string]> = [],
): Observation => ({
  response: {
    status: 200,
    headers: [["content-type", type], ...headers],
    body: { kind: "text", text: typeof body === "string" ? body : JSON.stringify(body) },
  },
})

/** A rule for a field of the body. */
export const on = (field: string, kind: RuleSpec["kind"], more: Partial<RuleSpec> = {}): RuleSpec => ({
  field: `response.body${field}`,
  kind,
  ...more,
})

export function compared(recorded: Observation, live: Observation, specs: RuleSpec[] = [], path = "/item") {
  const comparer = makeComparer(withDrafts({ version: 0, hash: "", rules: [] }, specs).rules)
  const request = { method: "GET", path, headers: [], body: NO_BODY }
  return compareAlone(comparer, comparer.read({ request, observed: recorded }), live).differences.map(describe)
}

/** Each difference in a few words: its field from the body on, and its nature unless that is a plain change. */
export const summarized = (differences: ReturnType<typeof compared>) =>
  differences.map(
    ({ field, nature }) =>
      (field.replace(/^response\.body/, "") || "body") + (nature === "changed" ? "" : ` ${nature}`),
  )

export const differences = (recorded: unknown, live: unknown, specs: RuleSpec[] = [], type?: string) =>
  summarized(compared(observed(recorded, type), observed(live, type), specs))
