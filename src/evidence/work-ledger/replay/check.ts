import { Ajv, type ValidateFunction } from "ajv"
import * as Either from "effect/Either"
import * as JSONSchema from "effect/JSONSchema"
import * as Schema from "effect/Schema"
import { canonicalJson, sha256 } from "../../../kernel/model/hash.ts"
import type { Chains } from "../log/chains.ts"
import type { Entry, Sealed } from "../log/entry.ts"
import { firstProblem } from "../log/problem.ts"
import { EntrySchema } from "../log/schemas.ts"

let compiled: ValidateFunction | undefined

/** The entry's Schema, compiled: interpreting it would be a fifth of a replay's work. */
const isEntry = (value: unknown): value is Entry =>
  (compiled ??= new Ajv({ meta: false, validateSchema: false }).compile(JSONSchema.make(EntrySchema)))(value)

const whyNoEntry = (value: unknown): string =>
  Either.match(Schema.validateEither(EntrySchema)(value, { onExcessProperty: "error" }), {
    onLeft: firstProblem,
    onRight: () => "its content",
  })

export const parseLine = (text: string): Record<string, unknown> | undefined => {
  try {
    return JSON.parse(text) ?? undefined
  } catch {
    return undefined
  }
}

/** A value with no canonical form, such as a number past the doubles, matches no hash. */
const respell = (entry: unknown): string => {
  try {
    return canonicalJson(entry)
  } catch {
    return ""
  }
}

/** The line's entry if it is sound and follows the last, or what is wrong with it. `spelled` is the entry's own text. */
export const checkEntry = (
  chains: Chains,
  { entry, hash: claimed }: Record<string, unknown>,
  spelled: string,
): Sealed | string => {
  if (entry === undefined) return "it is not an event"
  let body = spelled
  let hash = sha256(body)
  // Another tool may have spelled the line otherwise.
  if (hash !== claimed) hash = sha256((body = respell(entry)))
  if (hash !== claimed) return "it does not match its hash"
  if (!isEntry(entry)) return `it misses the schema at ${whyNoEntry(entry)}`
  return chains.follow(entry, hash) ?? { entry, body, hash }
}
