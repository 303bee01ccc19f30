import { type Job, seconds, Shop, times } from "../support/bench.ts"
import { median, type Ran } from "../support/process.ts"

/** Each gives the verify to time, at full size or a tenth of it. */
const CASES: Readonly<Record<string, (shop: Shop, share: number) => Promise<() => Promise<Ran>>>> = {
  "a 50 MB body": async (shop, share) => {
    await shop.prepare(1, () => `GET /large/${36_000 * share}`)
    return () => shop.verify()
  },
  "a 100,000-element unordered array": async (shop, share) => {
    await shop.prepare(1, () => `GET /shuffled/${100_000 * share}`)
    return () => shop.verify()
  },
  "10,000 fixtures all diverging": async (shop, share) => {
    await shop.prepare(10_000 * share, (number) => `GET /wrong/${number}`)
    return () => shop.verify(1)
  },
  "500 rules, each firing in 2,000 fixtures": async (shop, share) => {
    await shop.prepare(2000, (number) => `GET /wide/${500 * share - 2}/${number}`)
    return () => shop.verify()
  },
}

export const scalingJob: Job = async function* (bench) {
  for (const [job, prepare] of Object.entries(CASES)) {
    const tenth = await median(3, await prepare(await Shop.open(bench), 0.1))
    const full = await median(3, await prepare(await Shop.open(bench), 1))
    const ratio = full.seconds / tenth.seconds
    yield {
      job,
      measured: `${times(ratio)} a tenth of it (${seconds(full)} against ${seconds(tenth)})`,
      target: "at most 15x",
      met: ratio <= 15,
    }
  }
}
