import * as Schema from "effect/Schema"

export const MaskingSettings = Schema.Struct({
  /** More field names to mask. */
  fields: Schema.optional(Schema.Array(Schema.String)),
  exempt: Schema.optional(Schema.Array(Schema.Struct({ field: Schema.String, reason: Schema.NonEmptyTrimmedString }))),
})
