import type { Mask } from "../../kernel/model/fixture.ts"
import type { Findings } from "./find/finding.ts"
import type { Known } from "./known.ts"
import type { Sink } from "./pass.ts"
import type { Place } from "./place.ts"
import type { Mint } from "./tokens.ts"

/** Where something was masked and why, each line once. */
export class Manifest {
  private readonly masks = new Map<string, Mask>()

  note({ field }: Place, kind: string, doubtful: boolean): void {
    const key = `${kind} ${field}`
    if (!this.masks.has(key)) this.masks.set(key, doubtful ? { field, kind, doubtful } : { field, kind })
  }

  /** A key that turned out to be one of the `known` secrets is left out of its field. */
  lines(known?: Known): Array<Mask> {
    return [...this.masks.values()].map((mask) => {
      const field = known?.find(mask.field).reduce((rest, [, value]) => rest.replaceAll(value, "*"), mask.field)
      return field === undefined || field === mask.field ? mask : { ...mask, field }
    })
  }
}

/** Replaces findings with tokens, and keeps what it took and what it left. */
export class Tally implements Sink {
  readonly secrets = new Map<string, string>()
  /** What was left, in which a secret may still stand. */
  readonly left: Array<string> = []

  constructor(
    private readonly mint: Mint,
    private readonly manifest?: Manifest,
  ) {}

  replace(text: string, findings: Findings, unseen?: string): string {
    let masked = ""
    let done = 0
    for (const { start, end, value, kind, doubtful, place, isNumber, after = "", inner } of findings) {
      const token = value === "" ? "" : isNumber ? this.mint.number(value) : this.mint.text(value)
      masked += text.slice(done, start) + token + after
      done = end
      if (value !== "") this.secrets.set(token, value)
      if (inner !== undefined) for (const secret of inner) this.secrets.set(this.mint.text(secret), secret)
      this.manifest?.note(place, kind, doubtful)
    }
    masked = done === 0 ? text : masked + text.slice(done)
    if (unseen !== "") this.left.push(unseen ?? masked)
    return masked
  }

  opaque(place: Place): void {
    this.manifest?.note(place, "opaque", false)
  }
}
