import type { TapSettings } from "../../kernel/settings/effects.ts"

const DEFAULTS = { settleMs: 200, timeoutMs: 5000, drainMs: 1000 } as const
type Timing = keyof typeof DEFAULTS

/** How often a waiting step asks the taps again. PostgreSQL reports only when asked. */
const POLL_MS = 25
/** After the expected messages, so that a duplicate is seen in its own step rather than the next. */
const GRACE_MS = 15
/** A longer gap between two looks at the clock is a stall of the machine or a server, which held the service up too. */
const LONGEST_TICK_MS = 40

/** How long one side's steps wait, by a clock that stands still while the machine does. */
export class Pace {
  readonly settleMs: number
  readonly timeoutMs: number
  readonly graceMs: number
  private readonly leastDrainMs: number
  /** The longest that a wait has gone on before its last effect came. */
  private slowestMs = 0
  private lookedAt = performance.now()
  private elapsed = 0
  private lastHeard = 0
  private wake = (): void => {}

  constructor(
    taps: ReadonlyArray<TapSettings>,
    private readonly flush: () => Promise<void>,
  ) {
    const longest = (key: Timing): number => {
      const given = taps.flatMap((tap) => tap[key] ?? [])
      return given.length === 0 ? DEFAULTS[key] : Math.max(...given)
    }
    this.settleMs = longest("settleMs")
    this.timeoutMs = longest("timeoutMs")
    this.leastDrainMs = longest("drainMs")
    this.graceMs = taps.some(({ kind }) => kind === "stomp" || kind === "kafka" || kind === "custom") ? GRACE_MS : 0
  }

  /** A service whose expected effects are slow is as slow with one too many. */
  get drainMs(): number {
    return Math.max(this.leastDrainMs, Math.min(2 * this.slowestMs, this.timeoutMs))
  }

  /** A tap has reported something. */
  heard(): void {
    this.lastHeard = this.now()
    this.wake()
  }

  /** Until nothing is awaited and `quietMs` have passed in silence. It always ends on a round trip to every tap. */
  async wait(quietMs: number, awaited: () => boolean, signal: AbortSignal): Promise<void> {
    const start = this.now()
    const deadline = start + Math.max(this.timeoutMs, quietMs)
    while (!signal.aborted) {
      const asked = this.now()
      await this.flush()
      const quietAt = quietMs === 0 ? 0 : Math.max(start, this.lastHeard) + quietMs
      const until = awaited() ? deadline : Math.min(quietAt, deadline)
      if (asked >= until) break
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, Math.ceil(Math.max(0, Math.min(until - this.now(), POLL_MS))))
        this.wake = () => resolve(clearTimeout(timer))
      })
    }
    this.slowestMs = Math.max(this.slowestMs, this.lastHeard - start)
  }

  private now(): number {
    const time = performance.now()
    this.elapsed += Math.min(time - this.lookedAt, LONGEST_TICK_MS)
    this.lookedAt = time
    return this.elapsed
  }
}
