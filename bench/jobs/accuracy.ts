import { type Job, Shop, whole } from "../support/bench.ts"

const SAMPLE = 200
const REPLAYED = 100_000
const REGRESSIONS = 1000

/** The rules are those that the self-check proposes from a small sample, accepted as they are. */
export const accuracyJob: Job = async function* (bench) {
  const shop = await Shop.open(bench)
  await shop.prepare(REPLAYED, (number) => `GET /noisy/${number}`, SAMPLE)
  const clean = JSON.parse((await shop.start("verify", "shop", "api").done).stdout)
  const wronged = Math.round((1 - clean.parityRate) * REPLAYED)
  yield {
    job: `false DIVERGED in ${whole(REPLAYED)} noisy fixtures`,
    measured: `${wronged}, under ${clean.normalizationRulesApplied.length} proposed rules (${clean.unverifiableReason ?? clean.verdict})`,
    target: "0",
    met: clean.verdict === "PARITY",
  }
  await shop.record(REGRESSIONS, (number) => `GET /regressed/${number}`)
  const { parityRate } = JSON.parse((await shop.verify(1)).stdout)
  yield {
    job: "seeded regressions caught",
    measured: `${whole((1 - parityRate) * REGRESSIONS)} of ${whole(REGRESSIONS)}`,
    target: "all",
    met: parityRate === 0,
  }
}
