import * as Schema from "effect/Schema"

export const TargetEffects = Schema.Struct({})
