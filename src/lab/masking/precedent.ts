import { formatOf } from "../../kernel/formats/media-type.ts"
import { type Body, type Header, mediaTypeOf, type Observation } from "../../kernel/model/exchange.ts"
import type { Fixture } from "../../kernel/model/fixture.ts"
import { TOKENS } from "../../kernel/model/token.ts"
import { after, leadOf, QUOTE, scanJson, STEP, stringOf, tapeOf } from "../../kernel/value/json-tape.ts"
import type { Precedent } from "./find/json.ts"
import { REPEATED } from "./find/values.ts"
import type { Place } from "./place.ts"
import type { Mint } from "./tokens.ts"

/** Every string in the JSON bodies and attributes of an observation. */
const stringsIn = ({ response, effects = [] }: Observation): Set<string> => {
  const bodies = [response, ...effects].flatMap(
    ({ headers = [], body }: { headers?: ReadonlyArray<Header>; body?: Body }) =>
      body?.kind === "text" && formatOf(mediaTypeOf(headers)) === "json" ? [tapeOf(body)] : [],
  )
  const strings = new Set<string>()
  for (const tape of [...bodies, ...effects.map(({ attributes }) => scanJson(attributes))]) {
    if ("problem" in tape) continue
    for (let token = tape.root; token < after(tape, tape.root); token += STEP) {
      if (leadOf(tape, token) === QUOTE) strings.add(stringOf(tape, token))
    }
  }
  return strings
}

/**
 * Without this, a rewrite that renames a sensitive field would have its value stored in the clear, and one that drops
 * an `email` would have the `name` beside it masked on one side only.
 */
export class RecordedPrecedent implements Precedent {
  private strings: Set<string> | undefined
  private tokens: Set<string> | undefined
  private hasRepeats: boolean | undefined

  constructor(
    private readonly fixture: Fixture,
    private readonly mint: Mint,
  ) {}

  hides(value: string, place: Place): boolean {
    const { masks } = this.fixture
    if (masks.length === 0 || value.length < 4 || place.isExempt || place.rule !== undefined) return false
    if (place.isPlain && !(this.hasRepeats ??= masks.some(({ kind }) => kind === REPEATED))) return false
    return !this.isClear(value) && this.isMasked(value)
  }

  isName(value: string, place: Place, suggested: boolean): boolean {
    if (this.isClear(value)) return suggested && this.isMasked(value)
    if (suggested || this.isMasked(value)) return true
    const here = this.fixture.masks.filter(({ field }) => field === place.field)
    return here.length > 0 && here.every(({ kind }) => kind === place.asPersonal.rule?.kind)
  }

  private isClear(value: string): boolean {
    return (this.strings ??= stringsIn(this.fixture.observed)).has(value)
  }

  private isMasked(value: string): boolean {
    return (this.tokens ??= new Set(JSON.stringify(this.fixture.observed).match(TOKENS))).has(this.mint.text(value))
  }
}
