import { LRUCache } from "lru-cache"
import { compareAlone, type Comparer, generatedIn, type Reading } from "../compare/comparer.ts"
import { LONG_ID } from "../compare/renaming.ts"
import { percentDecoded } from "../formats/form.ts"
import { cookiesSetBy } from "../formats/headers.ts"
import type { Pairing, Unanswered } from "../model/answer.ts"
import { headerOf, type Side } from "../model/exchange.ts"
import type { Fixture } from "../model/fixture.ts"
import { NO_SECRETS, type Sealed } from "../model/raw.ts"
import { detached } from "../model/text.ts"
import { isToken } from "../model/token.ts"
import type { Masking } from "../services/masker.ts"
import { groupBy } from "../value/value.ts"
import { carryInto, idFits, type Place, type Replace, VALIDATORS } from "./carry.ts"
import { Collections } from "./collections.ts"
import type { Jar } from "./cookies.ts"

/** What a side gave in place of a recorded value. */
export interface Given {
  /** Masked. */
  readonly live: string
  readonly raw: string
}

/** A value of one recorded response that a later request may hold. Each side fills in its own as it answers. */
export interface Slot extends Partial<Record<Side, Given | Unanswered>> {
  readonly source: "id" | "cookie" | "validator"
  /** Masked. For a cookie, its value. */
  readonly recorded: string
  /** The name of the cookie, or of the validator's header. */
  readonly name: string | undefined
  /** The position in the set of the fixture that gives it. */
  readonly position: number
  /** For a short id, the path of that fixture. */
  readonly path: string | undefined
  jars?: Partial<Record<Side, Jar>>
}

/** A fixture, made ready once for both sides. */
export interface Planned extends Sealed {
  readonly fixture: Fixture
  readonly position: number
  readonly reading: Reading
  /** False when the request still lacks what only the vault has. */
  readonly isSealed: boolean
  readonly complete: boolean
  readonly gives: ReadonlyArray<Slot>
  /** By `keyOf`, the slots whose values stand in the request. */
  readonly needs: ReadonlyMap<string, Slot> | undefined
}

/** How many values a read-only set remembers for later requests. A scenario that writes remembers them all. */
const REMEMBERED = 20_000

const MOST_NAMES = 1000

export const keyOf = (value: string, place: Place): string => {
  if (place.in === "cookie") return `\0${place.name}=${value}`
  if (place.in === "path" && value.length < LONG_ID) return `\0${place.name}/${value}`
  return place.in === "validator" ? `\0${value}` : value
}

/** Links each request to the earlier responses that it takes values from. It sees fixtures in recorded order. */
export class Planner {
  private readonly slots: { get(key: string): Slot | undefined; set(key: string, slot: Slot): unknown; size: number }
  /** By the name of a request's field, how often it held a short id that no rule lets into it. */
  readonly uncarried = new Map<string, number>()
  private readonly collections: Collections
  private hasMaskedIds = false

  constructor(
    private readonly comparer: Comparer,
    private readonly masking: Pick<Masking, "encode" | "encodeAnswers" | "tokensFor">,
    set: { readonly writes: number; readonly count: number },
  ) {
    this.slots = set.writes > 0 || set.count < REMEMBERED / 10 ? new Map() : new LRUCache({ max: REMEMBERED })
    this.collections = new Collections(comparer.rules.idNames)
  }

  plan(fixture: Fixture, position: number, sealed: Sealed | undefined): Planned {
    const { request, complete } =
      sealed === undefined ? this.masking.encode(fixture.request) : { ...sealed, complete: true }
    const secrets = sealed?.secrets ?? NO_SECRETS
    const answers =
      sealed?.answers ?? (fixture.observed.effects === undefined ? [] : this.masking.encodeAnswers(fixture))
    const reading = this.comparer.read(fixture)
    // Compared with itself, a recording pairs each of its ids.
    const ids = reading.cursor.marked ? generatedIn(compareAlone(this.comparer, reading, fixture.observed)) : []
    const mayNeed = (this.slots.size > 0 || this.comparer.rules.hasIds) && request.method !== "DECIDE"
    const needs = mayNeed ? this.needsOf({ request, secrets }, fixture, ids) : undefined
    const gives = this.slotsOf(fixture, ids, position)
    return {
      fixture,
      position,
      reading,
      request,
      secrets,
      answers,
      complete,
      isSealed: sealed !== undefined,
      gives,
      needs,
    }
  }

  private needsOf(
    { request, secrets }: Omit<Sealed, "answers">,
    fixture: Fixture,
    ids: ReadonlyArray<Pairing>,
  ): Map<string, Slot> | undefined {
    let needs: Map<string, Slot> | undefined
    const tokens = secrets.size === 0 ? undefined : groupBy(secrets, ([, raw]) => percentDecoded(raw) ?? raw)
    const look: Replace = (value, place) => {
      let slot = this.slotFor(value, value, place)
      // A cookie may hold a value escaped that a header holds as it is, and each has a token of its own.
      for (const [token] of tokens?.get(percentDecoded(value) ?? value) ?? [])
        slot ??= this.slotFor(token, value, place)
      slot ??= this.maskedSlotFor(value, place)
      if (place.in === "path" && value.length < LONG_ID) {
        if (slot === undefined && fixture.observed.response.status < 400) this.collections.add(place.name, value)
        const isForeign = slot?.path !== undefined && this.collections.isForeign(place.name, slot.path)
        if (isForeign && !ids.some(([id]) => id === value)) return undefined
      }
      if (
        slot === undefined &&
        place.in === "field" &&
        this.slots.get(value)?.source === "id" &&
        this.uncarried.size < MOST_NAMES
      )
        this.uncarried.set(place.name, (this.uncarried.get(place.name) ?? 0) + 1)
      if (slot !== undefined) (needs ??= new Map()).set(keyOf(value, place), slot)
      return undefined
    }
    carryInto(request, look)
    return needs
  }

  private slotFor(recorded: string, raw: string, place: Place): Slot | undefined {
    if (place.in === "validator") return this.slots.get(keyOf(recorded, place))
    const own = place.in === "cookie" ? this.slots.get(keyOf(recorded, place)) : undefined
    const slot = own ?? this.slots.get(recorded)
    return own ?? (slot !== undefined && this.fits(slot, raw, place) ? slot : undefined)
  }

  /** A masked id that is too short to be sought elsewhere stands in a later request as it is. */
  private maskedSlotFor(value: string, place: Place): Slot | undefined {
    if (!this.hasMaskedIds || !("name" in place)) return undefined
    const slots = this.masking.tokensFor(value).map((token) => this.slotFor(token, value, place))
    return slots.find((slot) => slot?.source === "id")
  }

  /** A long cookie value may come back elsewhere too, as a CSRF header does. */
  fits(slot: Slot, raw: string, place: Place): boolean {
    if (slot.source === "id") return idFits(raw, place, (name) => this.comparer.rules.idNames.has(name))
    return place.in === slot.source || raw.length >= LONG_ID
  }

  private slotsOf({ request, observed }: Fixture, ids: ReadonlyArray<Pairing>, position: number): Array<Slot> {
    const slots: Array<Slot> = []
    const offer = (source: Slot["source"], text: string, place: Place, name?: string): Slot => {
      const isMaskedId = source === "id" && isToken(text)
      this.hasMaskedIds ||= isMaskedId
      const path = isMaskedId || (source === "id" && text.length < LONG_ID) ? request.path : undefined
      const slot = { source, recorded: detached(text), name, position, path, legacy: undefined, candidate: undefined }
      this.slots.set(keyOf(slot.recorded, place), slot)
      slots.push(slot)
      return slot
    }
    const { headers } = observed.response
    const cookies = cookiesSetBy(headers)
    for (const { name, value } of cookies) {
      const slot = offer("cookie", value, { in: "cookie", name }, detached(name))
      this.slots.set(slot.recorded, slot)
      this.slots.set(percentDecoded(slot.recorded) ?? slot.recorded, slot)
    }
    for (const name of VALIDATORS) {
      const value = headerOf(headers, name)
      if (value !== undefined) offer("validator", value, { in: "validator" }, name)
    }
    // A cookie that is an id keeps the slot that it has.
    for (const [id] of ids) if (!cookies.some(({ value }) => value === id)) offer("id", id, { in: "text" })
    return slots
  }
}
