import { readFileSync } from "node:fs"
import type { Eligibility, PromotionEvent } from "../../labs/promotions/event.ts"
import oldRules from "../../labs/promotions/legacy/eligibility.ts"
import newRules from "../../labs/promotions/rewrite/eligibility.ts"
import { runParity } from "../../src/adapters/decisions/run-parity.ts"
import { hashOfJson } from "../../src/kernel/model/hash.ts"
import { type Job, times, whole } from "../support/bench.ts"
import { median, timed } from "../support/process.ts"

const EVENTS = 10_000

const hashOf = (result: Eligibility): string => hashOfJson(result.admitted ? result.effects : null)

/** runParity, against a bare loop that calls both sides and hashes their effects. */
export const decisionsJob: Job = async function* () {
  const lines = readFileSync("labs/promotions/corpus.ndjson", "utf8").trim().split("\n")
  const corpus = Array.from({ length: EVENTS }, (_, index): PromotionEvent => {
    const event = JSON.parse(lines[index % lines.length]!) as PromotionEvent
    return { ...event, id: `${event.id}-${index}` }
  })
  const bare = await median(
    11,
    timed(() => corpus.filter((event) => hashOf(oldRules(event)) !== hashOf(newRules(event)))),
  )
  const ours = await median(
    11,
    timed(() => {
      if (!runParity({ oldRules, newRules, corpus, declaredScope: [/^shipping-ch-/] }).pass)
        throw new Error("no parity")
    }),
  )
  const ratio = ours.seconds / bare.seconds
  yield {
    job: `runParity, ${whole(EVENTS)} events`,
    measured: `${times(ratio)} a bare loop (${whole(ours.seconds * 1000)} ms)`,
    target: "within 2x",
    met: ratio <= 2,
  }
}
