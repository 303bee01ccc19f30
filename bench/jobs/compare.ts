import microdiff from "microdiff"
import { compareAlone, makeComparer } from "../../src/kernel/compare/comparer.ts"
import { NO_BODY, type Observation } from "../../src/kernel/model/exchange.ts"
import { withDrafts } from "../../src/kernel/model/rule.ts"
import { type Job, times, whole } from "../support/bench.ts"
import { NOISE, order, served } from "../support/orders.ts"
import { median, timed } from "../support/process.ts"

const PAIRS = 20_000

/** Text as it comes off a socket, rather than as the pieces that it was joined from. */
const flat = (text: string): string => Buffer.from(text).toString()

const observed = (text: string): Observation => ({
  response: { status: 200, headers: [["content-type", "application/json"]], body: { kind: "text", text } },
})

export const compareJob: Job = async function* () {
  const orders = Array.from({ length: PAIRS }, (_, number) => JSON.stringify(order(number)))
  const recorded = orders.map((json) => flat(served(json)))
  const live = orders.map((json) => flat(served(json)))
  const comparer = makeComparer(withDrafts({ version: 0, hash: "", rules: [] }, NOISE).rules)
  const request = { method: "GET", path: "/orders", headers: [], body: NO_BODY }
  const timing = (differences: (a: string, b: string) => number): Promise<{ seconds: number }> =>
    median(
      7,
      timed(() => {
        if (recorded.some((text, at) => differences(text, live[at]!) > 0))
          throw new Error("a pair differs in more than noise")
      }),
    )
  const ours = await timing(
    (a, b) => compareAlone(comparer, comparer.read({ request, observed: observed(a) }), observed(b)).differences.length,
  )
  const theirs = await timing(
    (a, b) =>
      microdiff(JSON.parse(a), JSON.parse(b)).filter(({ path: [key] }) => key !== "requestId" && key !== "servedAt")
        .length,
  )
  const ratio = theirs.seconds / ours.seconds
  yield {
    job: `exact compare, ${whole(PAIRS)} pairs`,
    measured: `${times(ratio)} JSON.parse with microdiff (${whole(PAIRS / ours.seconds)} against ${whole(PAIRS / theirs.seconds)} a second)`,
    target: "2x",
    met: ratio >= 2,
  }
}
