import * as Schema from "effect/Schema"

/** The event that announces an erased account. */
export const ErasureSettings = Schema.Struct({
  /** The bus tap, among a target's `effects`, whose broker carries it. */
  tap: Schema.String,
  topic: Schema.NonEmptyString,
  /** The members of its JSON body that identify the person, such as `accountId` or `data.email`. */
  subjects: Schema.NonEmptyArray(Schema.NonEmptyString),
})
export type ErasureSettings = typeof ErasureSettings.Type
