import * as Schema from "effect/Schema"

/** The decision events that may flip between admitted and rejected: exact ids, or expressions that match them. */
export const DeclaredScopeSettings = Schema.Array(Schema.Union(Schema.String, Schema.instanceOf(RegExp)))
