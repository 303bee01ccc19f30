import { type Alone, compareAlone, type Comparer, generatedIn } from "../compare/comparer.ts"
import { checksOf } from "../compare/masked.ts"
import { percentDecoded } from "../formats/form.ts"
import { cookiesSetBy } from "../formats/headers.ts"
import type { Answer, Answered, Pairing, Unanswered } from "../model/answer.ts"
import { headerOf, type Side } from "../model/exchange.ts"
import type { RawObservation, RawRequest, Secrets } from "../model/raw.ts"
import { detached } from "../model/text.ts"
import { holdsToken, unmasked } from "../model/token.ts"
import type { Masking } from "../services/masker.ts"
import { carryInto } from "./carry.ts"
import { followCookies, withOwnCookies } from "./cookies.ts"
import { type Driver, withHeaders } from "./driver.ts"
import { type Given, keyOf, type Planned, type Planner, type Slot } from "./plan.ts"

/** A request as it goes to one side. */
export interface Outgoing {
  readonly request: RawRequest
  readonly secrets: Secrets
  readonly carried: ReadonlyArray<Pairing> | undefined
}

export interface Played {
  readonly answer: Answer
  readonly comparison?: Alone
}

const stillMasked = ({ path, headers, body }: RawRequest): boolean =>
  holdsToken(path) || headers.some(([, value]) => holdsToken(value)) || holdsToken(body.toString("latin1"))

/** Turns fixtures into one side's requests, and its responses into masked answers. */
export class Player {
  private readonly side: Side
  /** Raw and masked. A target that was given up on fails every fixture in the same way. */
  private lastFailure: readonly [Unanswered, Unanswered] | undefined
  /** What legacy is sent from the configuration stands in the recording wherever it belongs. */
  private readonly legacyHeaders: ReadonlyArray<string>

  constructor(
    private readonly driver: Driver,
    private readonly masking: Masking,
    private readonly comparer: Comparer,
    private readonly planner: Planner,
  ) {
    this.side = driver.target.side
    const configured = Object.keys(driver.target.unit.adapterSettings.legacy.headers ?? {})
    this.legacyHeaders = configured.map((name) => name.toLowerCase()).filter((name) => name !== "host")
  }

  /** `request` is the planned one, unless shrinking has dropped parts of it. */
  prepare(planned: Planned, request: RawRequest = planned.request): Outgoing | Unanswered {
    const { fixture, needs } = planned
    for (const slot of needs?.values() ?? []) {
      const given = slot[this.side]
      if (given !== undefined && "failure" in given) return given
    }
    const outgoing = this.authorized(
      needs === undefined ? { request, secrets: planned.secrets, carried: undefined } : this.carry(planned, request),
    )
    const isReal =
      planned.isSealed || fixture.masks.length === 0 || (planned.complete && !stillMasked(outgoing.request))
    return isReal
      ? outgoing
      : { failure: "secret-missing", detail: `The request of ${fixture.id} needs values that are not in this vault.` }
  }

  private carry(planned: Planned, request: RawRequest): Outgoing {
    const { needs, secrets } = planned
    const sent = new Map(secrets)
    const carried: Array<Pairing> = []
    const changed = carryInto(request, (value, place) => {
      const slot = needs!.get(keyOf(value, place))
      const given = slot?.[this.side] as Given | undefined
      if (slot === undefined || given === undefined || !this.planner.fits(slot, value, place)) return undefined
      if (slot.source !== "validator") carried.push([slot.recorded, given.live])
      if (given.live !== given.raw) sent.set(given.live, given.raw)
      else if (slot.source === "id" && secrets.size > 0) {
        // An id that its response showed may be a secret in this request, as in /sessions/<id>.
        const theirs = this.masking.tokensFor(given.raw)
        for (const [at, ours] of this.masking.tokensFor(value).entries()) {
          if (!secrets.has(ours) || theirs[at] === undefined) continue
          carried.push([ours, theirs[at]])
          sent.set(theirs[at], given.raw)
        }
      }
      const raw =
        slot.source === "cookie" && place.in !== "cookie" && !value.includes("%")
          ? percentDecoded(given.raw)
          : given.raw
      return raw === value ? undefined : raw
    })
    const headers = withOwnCookies(planned, this.side, changed.headers, sent)
    return { request: { ...changed, headers }, secrets: sent, carried: carried.length === 0 ? undefined : carried }
  }

  private authorized(outgoing: Outgoing): Outgoing {
    if (this.driver.headers.length === 0) return outgoing
    const headers = this.driver.headers.filter(([written]) => {
      const name = written.toLowerCase()
      return !this.legacyHeaders.includes(name) || headerOf(outgoing.request.headers, name) !== undefined
    })
    const credentials = headers.filter(([name]) => /auth|key|token|secret|cookie|session/i.test(name))
    const secrets = new Map([
      ...outgoing.secrets,
      ...credentials.map(([name, value]) => [name, value.replace(/^[A-Za-z]+ /, "")] as const),
    ])
    return { ...outgoing, request: withHeaders(outgoing.request, headers), secrets }
  }

  /** Records that a fixture has no answer, so that those that depend on it get none either. */
  fail({ gives }: Planned, unanswered: Unanswered): Played {
    if (this.lastFailure?.[0] !== unanswered)
      this.lastFailure = [unanswered, { ...unanswered, detail: this.masking.text(unanswered.detail) }]
    const answer = this.lastFailure[1]
    for (const slot of gives) slot[this.side] = answer
    return { answer }
  }

  conclude(planned: Planned, { secrets: sent, carried }: Outgoing, raw: RawObservation | Unanswered): Played {
    if ("failure" in raw) return this.fail(planned, raw)
    const { observed, secrets } = this.masking.answer(planned.fixture, raw, sent, this.driver.neutral)
    const answer: Answered = carried === undefined ? observed : { ...observed, carried }
    const comparison = compareAlone(this.comparer, planned.reading, answer)
    let renamed: ReadonlyMap<string, string> | undefined
    const givenFor = ({ source, recorded, name }: Slot): readonly [live?: string, raw?: string] => {
      if (source === "validator")
        return [headerOf(observed.response.headers, name!), headerOf(raw.response.headers, name!)]
      if (source === "cookie") {
        const valueIn = ({ response }: RawObservation | Answered): string | undefined =>
          cookiesSetBy(response.headers).findLast((cookie) => cookie.name === name)?.value
        return [valueIn(observed), valueIn(raw)]
      }
      const live = (renamed ??= new Map(generatedIn(comparison))).get(recorded)
      return [live, live && unmasked(unmasked(live, secrets), sent)]
    }
    for (const slot of planned.gives) {
      const [live, real] = givenFor(slot)
      if (live === undefined || real === undefined) continue
      const kept = detached(live)
      slot[this.side] = { live: kept, raw: real === live ? kept : detached(real) }
    }
    followCookies(planned, this.side, observed.response.headers, raw.response.headers)
    const checks = checksOf(comparison, secrets)
    return { answer: checks.length === 0 ? answer : { ...answer, checks }, comparison }
  }
}
