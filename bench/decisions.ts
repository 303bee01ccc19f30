// runParity on 10,000 events, against a bare loop that calls both sides and hashes their effects.
import { readFileSync } from "node:fs"
import type { Eligibility, PromotionEvent } from "../labs/promotions/event.ts"
import oldRules from "../labs/promotions/legacy/eligibility.ts"
import newRules from "../labs/promotions/rewrite/eligibility.ts"
import { runParity } from "../src/adapters/decisions/run-parity.ts"
import { hashOfJson } from "../src/kernel/model/hash.ts"

const EVENTS = 10_000
const ROUNDS = 11

const lines = readFileSync(new URL("../labs/promotions/corpus.ndjson", import.meta.url), "utf8")
  .trim()
  .split("\n")
const corpus = Array.from({ length: EVENTS }, (_, index): PromotionEvent => {
  const event = JSON.parse(lines[index % lines.length]!) as PromotionEvent
  return { ...event, id: `${event.id}-${index}` }
})

const hashOf = (result: Eligibility): string => hashOfJson(result.admitted ? result.effects : null)
const bare = (): unknown => corpus.filter((event) => hashOf(oldRules(event)) !== hashOf(newRules(event)))
const harness = (): void => {
  if (!runParity({ oldRules, newRules, corpus, declaredScope: [/^shipping-ch-/] }).pass) throw new Error("No parity")
}

const timed = (work: () => unknown): number => {
  const start = performance.now()
  work()
  return performance.now() - start
}
const median = (times: ReadonlyArray<number>): number => times.toSorted((a, b) => a - b)[times.length >> 1]!

const rounds = Array.from({ length: ROUNDS }, () => ({ bare: timed(bare), harness: timed(harness) }))
const [bareMs, harnessMs] = [median(rounds.map((round) => round.bare)), median(rounds.map((round) => round.harness))]
console.log(`${EVENTS} events, median of ${ROUNDS}`)
console.log(`bare loop  ${bareMs.toFixed(1)} ms`)
console.log(
  `runParity  ${harnessMs.toFixed(1)} ms (${(harnessMs / bareMs).toFixed(2)}x; first call ${rounds[0]!.harness.toFixed(1)} ms)`,
)
