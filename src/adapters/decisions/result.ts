import type { Effects } from "../../kernel/judge/declared.ts"
import { canonicalJson } from "../../kernel/model/hash.ts"

/** What decision logic makes of one event. Admitted with no effects is not rejected. A `reason` is never compared. */
export type DecisionResult<Effect = unknown> =
  | { readonly admitted: true; readonly effects: ReadonlyArray<Effect> }
  | { readonly admitted: false; readonly reason?: unknown }

/** The effects of a result that has been through `jsonCopy`. Throws a TypeError if it is no DecisionResult. */
export const effectsOf = (result: unknown): Effects => {
  const { admitted, effects } = (result ?? {}) as Record<string, unknown>
  if (admitted === true && Array.isArray(effects)) return canonicalJson(effects)
  if (admitted === false && (effects === undefined || (Array.isArray(effects) && effects.length === 0))) return null
  throw new TypeError("it is neither { admitted: true, effects: [...] } nor { admitted: false }")
}
