import * as Schema from "effect/Schema"
import { parseField } from "../rules/field.ts"

/** A name, or the end of a field: `loyaltyNo`, `customer.ref`, `response.body.items[*].owner`. */
const Field = Schema.String.pipe(
  Schema.filter((field) =>
    parseField(field)?.some((step) => "deep" in step || ("at" in step && typeof step.at === "string"))
      ? undefined
      : `${JSON.stringify(field)} names no field: write a name such as loyaltyNo, or a path such as customer.ref`,
  ),
)

export const MaskingSettings = Schema.Struct({
  /** More fields to mask, with all that they hold. */
  fields: Schema.optional(Schema.Array(Field)),
  /** Fields to leave readable, with all that they hold. */
  exempt: Schema.optional(Schema.Array(Schema.Struct({ field: Field, reason: Schema.NonEmptyTrimmedString }))),
})
export type MaskingSettings = typeof MaskingSettings.Type
