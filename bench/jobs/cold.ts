import { HARNESS, type Job, seconds, Shop, times } from "../support/bench.ts"
import { median, run } from "../support/process.ts"

export const coldJob: Job = async function* (bench) {
  const shop = await Shop.open(bench)
  await shop.prepare(100, (number) => `GET /orders/${number}`)
  const node = await median(15, () => run([process.execPath, "-e", "0"]))
  const cases = [
    { job: "verify, 100 fixtures, cold", most: 7, once: () => shop.verify() },
    { job: "--help", most: 3, once: () => run([...HARNESS, "--help"]) },
  ]
  for (const { job, most, once } of cases) {
    const ran = await median(15, once)
    const ratio = ran.seconds / node.seconds
    yield {
      job,
      measured: `${times(ratio)} node -e 0 (${seconds(ran)} against ${node.seconds.toFixed(3)} s)`,
      target: `within ${most}x`,
      met: ratio <= most,
    }
  }
}
