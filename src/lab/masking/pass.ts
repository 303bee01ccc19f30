import {
  type Body,
  type Header,
  headerOf,
  mediaTypeOf,
  type Observation,
  type Part,
  type Request,
  type Response,
  type SideEffect,
} from "../../kernel/model/exchange.ts"
import { findBody } from "./find/body.ts"
import { findChanged } from "./find/changed.ts"
import { findField } from "./find/field.ts"
import { type Finder, type Findings, type Search } from "./find/finding.ts"
import type { Precedent } from "./find/json.ts"
import { findUrl, memberAt } from "./find/url.ts"
import { findInKey, findValues } from "./find/values.ts"
import type { Known } from "./known.ts"
import { amongSiblings, type Place } from "./place.ts"
import { about, subjectOfPath } from "./rules/subjects.ts"

/** Takes what a pass finds. */
export interface Sink {
  /**
   * The text with its findings replaced. Every text of a message comes here, with findings or without. `unseen` is
   * set when it is all that will be left of the text beyond what the recording holds.
   */
  readonly replace: (text: string, findings: Findings, unseen?: string) => string
  /** A digest stands for the body at `place`. */
  readonly opaque: (place: Place) => void
}

/** These hold nothing but the protocol's own words and numbers. */
const TRANSPORT: ReadonlySet<string> = new Set([
  "date",
  "content-length",
  "transfer-encoding",
  "connection",
  "keep-alive",
])
/** These say how to read a body, so only a value that is sensitive by its shape is masked in them. */
const DESCRIBING = /^(?:content-(?:type|encoding|transfer-encoding)|accept(?:-encoding|-language)?)$/

const findShapes: Finder = (text, place, search) => findValues(text, place, { ...search, known: [] })

const nameOf = ({ headers }: Part): string => {
  const name = /;\s*name=(?:"([^"]*)"|([^;]*))/i.exec(headerOf(headers, "content-disposition") ?? "")
  return name?.[1] ?? name?.[2] ?? "part"
}

/** One walk over every text of decoded messages. */
export class Pass {
  private readonly search: Search

  constructor(
    private readonly root: Place,
    private readonly sink: Sink,
    known: ReadonlyArray<Known> = [],
    private readonly precedent?: Precedent,
  ) {
    this.search = { field: findField, known, layers: 0 }
  }

  text(text: string): string {
    return this.sink.replace(text, findField(text, this.root, this.search))
  }

  request({ method, path, headers, body }: Request): Request {
    const place = this.root.child("request")
    const subject = subjectOfPath(path)
    const query = about(place.child("query"), subject)
    return {
      method,
      path: this.sink.replace(path, findUrl(path, place.child("path"), this.search, query)),
      headers: this.headers(headers, place),
      body: this.body({ headers, body }, about(place.child("body"), subject), undefined),
    }
  }

  /** What equals `recorded` is not searched again: masking it would change nothing. */
  observation({ response, effects }: Observation, path: string, recorded?: Response): Observation {
    const masked = this.response(response, this.root.child("response"), subjectOfPath(path), this.precedent, recorded)
    return effects === undefined
      ? { response: masked }
      : { response: masked, effects: effects.map((effect) => this.effect(effect)) }
  }

  /** The answers to the outbound calls. Replay sends them, as it does the request. */
  answers(observed: Observation): Observation {
    if (observed.effects === undefined) return observed
    const effects = observed.effects.map((effect) => {
      const place = this.placeOf(effect).child("answer")
      return effect.answer ? { ...effect, answer: this.response(effect.answer, place, undefined, undefined) } : effect
    })
    return { ...observed, effects }
  }

  private response(
    response: Response,
    place: Place,
    subject: string | undefined,
    precedent: Precedent | undefined,
    recorded?: Response,
  ): Response {
    const isSameType =
      recorded && headerOf(recorded.headers, "content-type") === headerOf(response.headers, "content-type")
    return {
      status: response.status,
      headers: this.headers(response.headers, place, recorded?.headers),
      body: this.body(response, about(place.child("body"), subject), precedent, isSameType ? recorded.body : undefined),
    }
  }

  /** A table's name describes its columns. A topic's or an upstream's says nothing reliable. */
  private placeOf({ channel, name }: SideEffect): Place {
    const place = this.root.child(channel)
    return (channel === "rows" ? place.child(name) : place.named(name)).item
  }

  private effect(effect: SideEffect): SideEffect {
    const { name, attributes, headers, body } = effect
    const place = this.placeOf(effect)
    const { sink, search, precedent } = this
    return {
      ...effect,
      name: sink.replace(name, findShapes(name, place, search)),
      attributes: sink.replace(attributes, findBody(attributes, "application/json", place, search, precedent)),
      ...(headers && { headers: this.headers(headers, place) }),
      ...(body && { body: this.body({ headers: headers ?? [], body }, place.child("body"), precedent) }),
    }
  }

  private headers(headers: ReadonlyArray<Header>, message: Place, recorded?: ReadonlyArray<Header>): Array<Header> {
    const all = message.child("headers")
    return headers.map((header, at) => {
      const [name, value] = header
      const lowerCase = name.toLowerCase()
      if (TRANSPORT.has(lowerCase)) return header
      const before = recorded?.[at]
      if (before !== undefined && before[1] === value && before[0] === name) return before
      const place = all.child(lowerCase)
      const finder = DESCRIBING.test(lowerCase) ? findShapes : findField
      const masked = this.sink.replace(value, finder(value, place, this.search))
      const inName = findInKey(name, place, this.search)
      return masked === value && inName.length === 0 ? header : [this.sink.replace(name, inName), masked]
    })
  }

  private body({ headers, body }: Part, place: Place, precedent: Precedent | undefined, recorded?: Body): Body {
    if (body.kind === "parts") return { kind: "parts", parts: this.parts(body.parts, place) }
    if (body.kind !== "text") {
      this.sink.opaque(place)
      return body
    }
    const { text } = body
    if (text === "") return body
    const mediaType = mediaTypeOf(headers)
    const changed =
      recorded?.kind === "text" ? findChanged(text, recorded, mediaType, place, this.search, precedent) : undefined
    const findings = changed?.findings ?? findBody(text, mediaType, place, this.search, precedent)
    const masked = this.sink.replace(text, findings, changed?.unseen)
    return findings.length === 0 ? body : { kind: "text", text: masked }
  }

  private parts(parts: ReadonlyArray<Part>, whole: Place): Array<Part> {
    const places = amongSiblings(parts.map((part) => memberAt(whole, nameOf(part))))
    return parts.map((part, at) => ({
      headers: this.headers(part.headers, whole.named("part")),
      body: this.body(part, places[at]!, undefined),
    }))
  }
}
