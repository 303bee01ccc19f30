import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { createHistogram } from "node:perf_hooks"
import { PAGE_LIMIT } from "../../../kernel/services/work-ledger.ts"

export interface Figures {
  readonly eventsWritten: number
  readonly eventsChecked: number
  readonly durationSeconds: number
  /** Of one batch's transaction, from its start to its durable commit. */
  readonly latencyP50Ms: number
  readonly latencyP95Ms: number
  /** From a batch's being checked to its projection's being committed. */
  readonly projectionLagMaxSeconds: number
  /** Of this process; 100 is one core. */
  readonly cpuPercentMax: number
  readonly memoryMbMax: number
}

export interface Meter {
  readonly wrote: (events: number, milliseconds: number) => void
  readonly lagged: (milliseconds: number) => void
  readonly checked: (events: number) => void
  /** How many events should commit in 40% of the P95 limit, at the speed of the last batch. */
  readonly batchSize: () => number
  readonly figures: () => Figures
}

const SMALLEST_BATCH = 50

const rounded = (value: number, places: number): number => Number(value.toFixed(places))

/** Samples the CPU every second, and reports progress every ten, until the scope closes. */
export const makeMeter = (maxP95Ms: number): Effect.Effect<Meter, never, Scope.Scope> =>
  Effect.gen(function* () {
    const started = performance.now()
    const microseconds = createHistogram()
    const counts = { eventsWritten: 0, eventsChecked: 0 }
    let batchSize = 2 * SMALLEST_BATCH
    let lag = 0
    let cpuMax = 0
    let last = { at: started, usage: process.cpuUsage() }
    const sampleCpu = (): void => {
      const { user, system } = process.cpuUsage(last.usage)
      cpuMax = Math.max(cpuMax, (user + system) / 10 / (performance.now() - last.at))
      last = { at: performance.now(), usage: process.cpuUsage() }
    }
    const progress = Effect.suspend(() => Effect.log(`${counts.eventsChecked} events checked`))
    yield* Effect.forkScoped(Effect.forever(Effect.delay(Effect.sync(sampleCpu), "1 second")))
    yield* Effect.forkScoped(Effect.forever(Effect.delay(progress, "10 seconds")))
    return {
      wrote: (events, milliseconds) => {
        counts.eventsWritten += events
        microseconds.record(Math.ceil(milliseconds * 1000))
        const fitting = Math.round(events * Math.min(2, (0.4 * maxP95Ms) / milliseconds))
        batchSize = Math.max(SMALLEST_BATCH, Math.min(fitting, PAGE_LIMIT))
      },
      batchSize: () => batchSize,
      lagged: (milliseconds) => void (lag = Math.max(lag, milliseconds)),
      checked: (events) => void (counts.eventsChecked += events),
      figures: () => {
        // The last part of a second is too short to measure, unless it is all there is.
        if (cpuMax === 0) sampleCpu()
        return {
          ...counts,
          durationSeconds: rounded((performance.now() - started) / 1000, 3),
          latencyP50Ms: rounded(microseconds.percentile(50) / 1000, 3),
          latencyP95Ms: rounded(microseconds.percentile(95) / 1000, 3),
          projectionLagMaxSeconds: rounded(lag / 1000, 3),
          cpuPercentMax: rounded(cpuMax, 1),
          memoryMbMax: Math.round(process.resourceUsage().maxRSS / 1024),
        }
      },
    }
  })
