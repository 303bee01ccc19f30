import type { RawSideEffect } from "../../kernel/model/raw.ts"
import { TapUnavailable } from "../../kernel/model/unverifiable.ts"
import type { Expectation } from "../../kernel/services/observer.ts"
import type { TapSettings } from "../../kernel/settings/effects.ts"
import type { Listener, LiveTap } from "./attach.ts"
import { Correlation } from "./correlation.ts"
import { type BusEvent, eventEffect, eventOf, isSameMessage, type Publication } from "./events.ts"
import { type Keyed, Lanes } from "./lanes.ts"
import { outboxEffects, type Queued, queuedIn, unpublished } from "./outbox.ts"
import { Pace } from "./pace.ts"
import { Patience, type Slots, slotOf, slotsOf, take } from "./patience.ts"
import { markTruncated, outboxOf, rowEffect, watchedChanges } from "./rows.ts"

/** Of one kind in one step, all of which are held in memory. */
const MOST_EFFECTS = 100_000

type Effects = Promise<Array<RawSideEffect>>

/** Gathers what the taps report, and decides when a step is over and which effects are its own. */
export class Steps {
  readonly taps = new Map<string, LiveTap>()
  readonly correlation: Correlation
  /** The taps that have reported nothing since the last reset. */
  private silent = new Set<string>()
  private readonly pace: Pace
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
  private recordedStatus: number | undefined
  private isRefused = false
  private lost: TapUnavailable | undefined
  private blind: TapUnavailable | undefined

  constructor(
    private readonly settings: ReadonlyMap<string, TapSettings>,
    private readonly advise: (advice: string) => void,
  ) {
    const all = [...settings.values()]
    this.pace = new Pace(all, () => this.flush())
    this.correlation = new Correlation(all.flatMap((tap) => ("correlation" in tap ? (tap.correlation ?? []) : [])))
  }

  listenerFor(name: string): Listener {
    const settings = this.settings.get(name)!
    const keep = <A>(list: Array<A>, item: A): void => {
      if (list.length < MOST_EFFECTS) list.push(item)
      else this.blind ??= new TapUnavailable({ detail: `One step had over ${MOST_EFFECTS} effects.` })
      this.silent.delete(name)
      this.pace.heard()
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
    this.recordedStatus = expectation?.status
    this.isRefused = false
    this.lanes = new Lanes()
    this.correlation.nextStep()
    await Promise.all([...this.taps.values()].map((tap) => tap.begin(expectation)))
  }

  /** A step that failed where its recording did not has diverged already, and its effects are not worth waiting for. */
  answered(status: number | undefined): void {
    this.isRefused = (status ?? Infinity) >= 400 && status !== this.recordedStatus
  }

  async settle(signal: AbortSignal): Effects {
    const quietMs = this.expected === undefined || this.isRefused ? this.pace.settleMs : this.pace.graceMs
    await this.pace.wait(quietMs, () => this.missing().some((slot) => this.patience.waitsFor(slot)), signal)
    this.check()
    const missing = this.missing()
    if (missing.length > 0) {
      this.advise(
        `an effect did not come within ${this.pace.timeoutMs} ms. If it is only slow, raise the taps' \`timeoutMs\`.`,
      )
    }
    this.patience.note(missing, this.arrived())
    return this.handOut(this.expected === undefined ? this.events : this.correlation.due(this.events, this.expected))
  }

  async drain(signal: AbortSignal): Effects {
    await this.pace.wait(this.pace.drainMs, () => false, signal)
    this.check()
    if (this.expected === undefined && this.silent.size > 0) {
      this.advise(
        `nothing was seen on ${[...this.silent].join(", ")}. If something should have been, check the tap's settings.`,
      )
    }
    return this.handOut(this.events)
  }

  async discard(signal: AbortSignal): Promise<void> {
    await this.pace.wait(this.pace.settleMs, () => false, signal)
    await this.forget()
  }

  async forget(): Promise<void> {
    await this.flush()
    this.events = []
    this.queued = []
    this.others = []
    this.blind = undefined
    this.silent = new Set(this.settings.keys())
  }

  async publish({ tap, message }: Publication): Promise<void> {
    this.check()
    this.own.push(eventOf(tap, this.settings.get(tap)!, message))
    await this.taps.get(tap)!.publish(message)
  }

  private fail(error: TapUnavailable): void {
    this.lost ??= error
    this.pace.heard()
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

  private arrived(): Array<string> {
    return [
      ...this.events.map((event) => this.correlation.slotOf(event)),
      ...this.queued.map(({ name }) => slotOf("outbox", name)),
      ...this.others.map(({ channel, name }) => slotOf(channel, name)),
    ]
  }

  /** What the step should still bring: by its recording, or else by the rows in its outbox. */
  private missing(): Array<string> {
    if (this.expected === undefined || this.isRefused) {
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
      ...markTruncated(this.others),
    ]
    const given = new Set(events)
    this.events = this.events.filter((event) => !given.has(event))
    this.queued = []
    this.others = []
    this.own = []
    return this.lanes.number(effects)
  }
}
