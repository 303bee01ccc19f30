import { Ajv, type ValidateFunction } from "ajv"
import * as Either from "effect/Either"
import * as JSONSchema from "effect/JSONSchema"
import * as Schema from "effect/Schema"
import type { Entry } from "../log/entry.ts"
import { firstProblem } from "../log/problem.ts"
import { EntrySchema } from "../log/schemas.ts"

let compiled: ValidateFunction | undefined

/** The entry's Schema, compiled: interpreting it would be a fifth of a replay's work. */
export const isEntry = (value: unknown): value is Entry =>
  (compiled ??= new Ajv({ meta: false, validateSchema: false }).compile(JSONSchema.make(EntrySchema)))(value)

export const whyNoEntry = (value: unknown): string =>
  Either.match(Schema.validateEither(EntrySchema)(value, { onExcessProperty: "error" }), {
    onLeft: firstProblem,
    onRight: () => "its content",
  })
