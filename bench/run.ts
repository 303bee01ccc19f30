// npm run bench [-- JOB ...]: the harness beside its peers, in one run on this machine.
import { cpus } from "node:os"
import { accuracyJob } from "./jobs/accuracy.ts"
import { coldJob } from "./jobs/cold.ts"
import { compareJob } from "./jobs/compare.ts"
import { decisionsJob } from "./jobs/decisions.ts"
import { featuresJob } from "./jobs/features.ts"
import { historyJob } from "./jobs/history.ts"
import { millionJob } from "./jobs/million.ts"
import { recordJob } from "./jobs/record.ts"
import { scalingJob } from "./jobs/scaling.ts"
import { tapsJob } from "./jobs/taps.ts"
import { verifyJob } from "./jobs/verify.ts"
import { type Job, openBench } from "./support/bench.ts"

const JOBS: Readonly<Record<string, Job>> = {
  cold: coldJob,
  compare: compareJob,
  decisions: decisionsJob,
  verify: verifyJob,
  record: recordJob,
  scaling: scalingJob,
  features: featuresJob,
  taps: tapsJob,
  accuracy: accuracyJob,
  history: historyJob,
  million: millionJob,
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(JOBS)
const unknown = chosen.find((name) => !Object.hasOwn(JOBS, name))
if (unknown !== undefined) throw new Error(`There is no job ${unknown}. There are: ${Object.keys(JOBS).join(", ")}.`)

console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version}`)
const bench = await openBench()
try {
  for (const name of chosen) {
    for await (const { job, measured, target, met } of JOBS[name]!(bench)) {
      console.log(
        `${met === undefined ? " " : met ? "✓" : "✗"} ${job}: ${measured}${target === undefined ? "" : `; target ${target}`}`,
      )
    }
  }
} finally {
  bench.close()
}
