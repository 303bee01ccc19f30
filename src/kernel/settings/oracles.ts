import * as Schema from "effect/Schema"

export const OracleSettings = Schema.Struct({})
