import type { FieldDiff } from "../model/findings.ts"
import { firstMismatch } from "../model/text.ts"
import type { CompiledRule } from "../rules/compiled.ts"
import { formatField, type Path } from "../rules/field.ts"
import { toJson, type Value } from "../value/value.ts"

export interface Difference {
  readonly path: Path
  readonly nature: FieldDiff["nature"]
  /** Undefined where that side lacks the field. */
  readonly recorded: Value | undefined
  readonly live: Value | undefined
  readonly note?: string | undefined
  /** For a reordered array, the member that identifies its elements. */
  readonly key?: string | undefined
  /** The rule that might have removed it, had the values not been masked. */
  readonly unchecked?: CompiledRule | undefined
}

/** How many differences and exclusions of one fixture are shown. */
export const MOST_LISTED = 20

/** A difference that a rule removed. */
export interface Excluded {
  /** Empty past those that are shown. */
  readonly path: Path
  readonly ruleId: string
}

/** A value past this many characters is shown as an excerpt. The bundle's fixtures hold the whole of it. */
const LONGEST = 2000
const LEAD_IN = 80

const excerpt = (json: string, mismatch: number): string => {
  if (json.length <= LONGEST) return json
  const start = Math.max(0, mismatch - LEAD_IN)
  const end = start + LONGEST / 4
  return JSON.stringify(`${start > 0 ? "…" : ""}${json.slice(start, end)}${end < json.length ? "…" : ""}`)
}

/** A difference as it is stored and shown. */
export const describe = ({ path, nature, recorded, live, note }: Difference): FieldDiff => {
  const [legacy, candidate] = [recorded && toJson(recorded), live && toJson(live)]
  const isLong = Math.max(legacy?.length ?? 0, candidate?.length ?? 0) > LONGEST
  const mismatch = isLong ? firstMismatch(legacy ?? "", candidate ?? "") : 0
  return {
    field: formatField(path),
    nature,
    ...(legacy === undefined ? {} : { legacy: excerpt(legacy, mismatch) }),
    ...(candidate === undefined ? {} : { candidate: excerpt(candidate, mismatch) }),
    ...(note === undefined ? {} : { note }),
  }
}

export const isChange = (difference: Difference): boolean => difference.nature === "changed"
