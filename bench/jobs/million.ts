import { type Bench, type Job, seconds, Shop, times, whole } from "../support/bench.ts"
import type { Ran } from "../support/process.ts"

const stagesAt = async (bench: Bench, count: number): Promise<Record<string, Ran>> => {
  const shop = await Shop.open(bench)
  const record = await shop.prepare(count, (number) => `GET /orders/${number}`)
  const verify = await shop.verify()
  return { record, verify, audit: await shop.must("audit", JSON.parse(verify.stdout).evidenceBundle) }
}

export const millionJob: Job = async function* (bench) {
  const small = await stagesAt(bench, 100_000)
  for (const [stage, ran] of Object.entries(await stagesAt(bench, 1_000_000))) {
    const ratio = ran.seconds / 10 / small[stage]!.seconds
    yield {
      job: `${stage}, 1,000,000 fixtures`,
      measured: `${seconds(ran)}, ${whole(ran.megabytes)} MB, ${times(ratio)} the time per fixture at 100,000`,
      target: "under 400 MB, within 1.2x",
      met: ran.megabytes < 400 && ratio <= 1.2,
    }
  }
}
