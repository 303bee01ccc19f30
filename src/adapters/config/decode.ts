import * as Effect from "effect/Effect"
import * as ParseResult from "effect/ParseResult"
import { InvalidInput } from "../../kernel/model/failure.ts"
import { formatField } from "../../kernel/rules/field.ts"
import { Settings } from "../../kernel/settings/settings.ts"
import { faultsOf } from "./faults.ts"

const MOST_SHOWN = 8

/** Checks a configuration and fills in its defaults. Each fault is named by its place. */
export const decodeSettings = (config: unknown): Effect.Effect<Settings, InvalidInput> =>
  Effect.mapError(
    ParseResult.decodeUnknown(Settings, { onExcessProperty: "error", errors: "all" })(config),
    (issue) => {
      const lines = faultsOf(issue).map(
        ({ path, sentence }) => `  ${formatField(path) || "The default export"} ${sentence}`,
      )
      const more = lines.length > MOST_SHOWN ? [`  … and ${lines.length - MOST_SHOWN} more.`] : []
      return new InvalidInput({
        problem: ["harness.config.ts is not valid:", ...lines.slice(0, MOST_SHOWN), ...more].join("\n"),
        next: "Mend it, then run the command again. docs/configuration.md lists every setting.",
      })
    },
  )
