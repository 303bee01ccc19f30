import type { RawRequest, RawSideEffect } from "../../kernel/model/raw.ts"
import { TapUnavailable } from "../../kernel/model/unverifiable.ts"
import type { Expectation } from "../../kernel/services/observer.ts"
import type { TapSettings } from "../../kernel/settings/effects.ts"
import { type Listener, type LiveTap, TIMING } from "./attach.ts"
import { Correlation } from "./correlation.ts"
import { type BusEvent, eventEffect, eventOf, isSameMessage, publicationOf } from "./events.ts"
import { type Keyed, Lanes } from "./lanes.ts"
import { outboxEffects, type Queued, queuedIn, unpublished } from "./outbox.ts"
import { Patience, type Slots, slotOf, slotsOf, take } from "./patience.ts"
import { outboxOf, rowEffect, watchedChanges } from "./rows.ts"

/** How often a waiting step asks the taps again. PostgreSQL reports only when asked. */
const POLL_MS = 25
/** After the expected messages, so that a duplicate is seen in its own step rather than the next. */
const GRACE_MS = 15
/** Of one kind in one step, all of which are held in memory. */
const MOST_EFFECTS = 100_000

type Effects = Promise<Array<RawSideEffect>>

/** Gathers what the taps report, and decides when a step is over and which effects are its own. */
export class Steps {
  readonly taps = new Map<string, LiveTap>()
  readonly correlation: Correlation
  private readonly timing: Readonly<Record<keyof typeof TIMING, number>>
  private readonly graceMs: number
  private readonly patience = new Patience()
  private lanes = new Lanes()
  private events: Array<BusEvent> = []
  private queued: Array<Queued> = []
  private others: Array<Keyed> = []
  /** What `PUBLISH` steps sent, until it comes back. */
  private own: Array<BusEvent> = []
  private queuedEver = 0
  /** Undefined while recording. */
  private expected: Slots | undefined
  private lost: TapUnavailable | undefined
  private blind: TapUnavailable | undefined
  private lastHeard = 0
  private wake = (): void => {}

  constructor(private readonly settings: ReadonlyMap<string, TapSettings>) {
    const all = [...settings.values()]
    const longest = (key: keyof typeof TIMING): number => {
      const given = all.flatMap((tap) => tap[key] ?? [])
      return given.length === 0 ? TIMING[key] : Math.max(...given)
    }
    this.timing = { settleMs: longest("settleMs"), timeoutMs: longest("timeoutMs"), drainMs: longest("drainMs") }
    this.graceMs = all.some(({ kind }) => kind === "stomp" || kind === "kafka" || kind === "custom") ? GRACE_MS : 0
    this.correlation = new Correlation(all.flatMap((tap) => ("correlation" in tap ? (tap.correlation ?? []) : [])))
  }

  listenerFor(name: string): Listener {
    const settings = this.settings.get(name)!
    const keep = <A>(list: Array<A>, item: A): void => {
      if (list.length < MOST_EFFECTS) list.push(item)
      else this.blind ??= new TapUnavailable({ detail: `One step had over ${MOST_EFFECTS} effects.` })
      this.lastHeard = performance.now()
      this.wake()
    }
    return {
      message: (message) => {
        const event = { ...eventOf(name, settings, message), ...this.correlation.trace(message.headers) }
        const echo = this.own.findIndex((own) => isSameMessage(own, event))
        if (echo >= 0) return void this.own.splice(echo, 1)
        keep(this.events, event)
        this.noteWhatWasQueued(event)
      },
      transaction: (all) => {
        const changes = watchedChanges(settings, all)
        for (const change of changes) keep(this.others, rowEffect(name, change))
        for (const row of queuedIn(settings, all, changes)) keep(this.queued, { ...row, number: ++this.queuedEver })
      },
      call: (call) => keep(this.others, { ...call, headers: this.correlation.trace(call.headers).headers }),
      blind: (error) => void (this.blind ??= error),
      lost: (error) => this.fail(error),
    }
  }

  async begin(expectation?: Expectation): Promise<void> {
    this.check()
    this.expected = expectation && slotsOf(expectation.effects)
    this.lanes = new Lanes()
    this.correlation.nextStep()
    await Promise.all([...this.taps.values()].map((tap) => tap.begin(expectation)))
  }

  async settle(signal: AbortSignal): Effects {
    const quietMs = this.expected === undefined ? this.timing.settleMs : this.graceMs
    await this.wait(quietMs, () => this.missing().some((slot) => this.patience.waitsFor(slot)), signal)
    this.check()
    this.patience.note(this.missing(), this.arrived())
    return this.handOut(this.expected === undefined ? this.events : this.correlation.due(this.events, this.expected))
  }

  async drain(signal: AbortSignal): Effects {
    await this.wait(this.timing.drainMs, () => false, signal)
    this.check()
    return this.handOut(this.events)
  }

  async discard(signal: AbortSignal): Promise<void> {
    await this.wait(this.timing.settleMs, () => false, signal)
    await this.forget()
  }

  async forget(): Promise<void> {
    await this.flush()
    this.events = []
    this.queued = []
    this.others = []
    this.blind = undefined
  }

  async publish(request: RawRequest): Promise<void> {
    this.check()
    const { tap, message } = publicationOf(this.correlation.tag(request), this.settings)
    this.own.push(eventOf(tap, this.settings.get(tap)!, message))
    await this.taps.get(tap)!.publish(message)
  }

  private fail(error: TapUnavailable): void {
    this.lost ??= error
    this.wake()
  }

  private check(): void {
    const failure = this.lost ?? this.blind
    if (failure !== undefined) throw failure
  }

  private async flush(): Promise<void> {
    if (this.lost === undefined) {
      await Promise.all([...this.taps.values()].map((tap) => tap.flush())).catch((error) => this.fail(error))
    }
    if (this.lost !== undefined) throw this.lost
  }

  /** A row that is not in the log by the time its message has arrived was committed after the message went out. */
  private noteWhatWasQueued(event: BusEvent): void {
    const databases = [...this.taps].filter(([name]) =>
      outboxOf(this.settings.get(name)!)?.publishedOn.includes(event.tap),
    )
    Promise.all(databases.map(([, tap]) => tap.flush())).then(
      () => (event.queuedBefore = this.queuedEver),
      (error) => this.fail(error),
    )
  }

  /** Until nothing is awaited and `quietMs` have passed in silence. It always ends on a round trip to every tap. */
  private async wait(quietMs: number, awaited: () => boolean, signal: AbortSignal): Promise<void> {
    const start = performance.now()
    const deadline = start + Math.max(this.timing.timeoutMs, quietMs)
    while (!signal.aborted) {
      const asked = performance.now()
      await this.flush()
      const quietAt = quietMs === 0 ? 0 : Math.max(start, this.lastHeard) + quietMs
      const until = awaited() ? deadline : Math.min(quietAt, deadline)
      if (asked >= until) return
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, Math.ceil(Math.min(until - performance.now(), POLL_MS)))
        this.wake = () => resolve(clearTimeout(timer))
      })
    }
  }

  private arrived(): Array<string> {
    return [
      ...this.events.map((event) => this.correlation.slotOf(event)),
      ...this.queued.map(({ name }) => slotOf("outbox", name)),
      ...this.others.map(({ channel, name }) => slotOf(channel, name)),
    ]
  }

  /** What the step should still bring: by its recording, or else by the rows in its outbox. */
  private missing(): Array<string> {
    if (this.expected === undefined) {
      const relayed = this.queued.filter(({ outbox }) => outbox.publishedOn.some((tap) => this.taps.has(tap)))
      return unpublished(relayed, this.events).map(({ name }) => slotOf("events", name))
    }
    const open = new Map(this.expected)
    for (const slot of this.arrived()) take(open, slot)
    return [...open.keys()]
  }

  private handOut(events: ReadonlyArray<BusEvent>): Array<RawSideEffect> {
    const effects = [
      ...events.map((event) => eventEffect(event, this.correlation.stepsAgo(event))),
      ...outboxEffects(this.queued, events),
      ...this.others,
    ]
    const given = new Set(events)
    this.events = this.events.filter((event) => !given.has(event))
    this.queued = []
    this.others = []
    this.own = []
    return this.lanes.number(effects)
  }
}
