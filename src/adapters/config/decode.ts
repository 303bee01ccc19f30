import * as Effect from "effect/Effect"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import { InvalidInput } from "../../kernel/model/failure.ts"
import { Settings } from "../../kernel/settings/settings.ts"

export const decodeSettings = (config: unknown): Effect.Effect<Settings, InvalidInput> =>
  Schema.decodeUnknown(Settings, { onExcessProperty: "error", errors: "all" })(config).pipe(
    Effect.mapError(
      (error) =>
        new InvalidInput({
          problem: ParseResult.ArrayFormatter.formatErrorSync(error)
            .map((issue) => `${issue.path.join(".")}: ${issue.message}`)
            .join("\n"),
          next: "Mend harness.config.ts, then run the command again.",
        }),
    ),
  )
