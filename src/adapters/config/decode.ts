import * as Effect from "effect/Effect"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import { InvalidInput } from "../../kernel/model/failure.ts"
import { suggest } from "../../kernel/model/nearest.ts"
import { formatField } from "../../kernel/rules/field.ts"
import { Settings } from "../../kernel/settings/settings.ts"
import { groupBy } from "../../kernel/value/value.ts"

const MOST_SHOWN = 8

const sentenceOf = ({ _tag, path, message }: ParseResult.ArrayFormatterIssue): string => {
  if (_tag === "Missing") return "is missing."
  if (_tag === "Unexpected") {
    const known = [...message.matchAll(/"([^"]+)"/g)].map(([, key]) => key!)
    return `is no setting. ${suggest(String(path.at(-1)), known)}`
  }
  // What was found is left out, since it may be a credential.
  const expected = /^Expected (.*?), actual /s.exec(message)?.[1]
  if (expected === undefined) return `${message}.`
  return `should be ${expected.startsWith("{") ? "an object" : /^readonly \[|^ReadonlyArray/.test(expected) ? "a list" : expected}.`
}

const linesOf = (error: ParseResult.ParseError): Array<string> => {
  // An optional setting also fails to be undefined, which says nothing.
  const issues = ParseResult.ArrayFormatter.formatErrorSync(error).filter(
    ({ message }) => !message.startsWith("Expected undefined"),
  )
  const places = groupBy(issues, ({ path }) =>
    formatField(path.map((step) => (typeof step === "number" ? step : String(step)))),
  )
  const names = [...places.keys()]
  return [...places]
    .filter(([place]) => !names.some((other) => other.startsWith(`${place}.`) || other.startsWith(`${place}[`)))
    .map(([place, [first]]) => `  ${place || "The default export"} ${sentenceOf(first!)}`)
}

/** Checks a configuration and fills in its defaults. Each fault is named by its place. */
export const decodeSettings = (config: unknown): Effect.Effect<Settings, InvalidInput> =>
  Effect.mapError(
    Schema.decodeUnknown(Settings, { onExcessProperty: "error", errors: "all" })(config),
    (error) =>
      new InvalidInput({
        problem: ["harness.config.ts is not valid:", ...linesOf(error).slice(0, MOST_SHOWN)].join("\n"),
        next: "Mend it, then run the command again. docs/configuration.md lists every setting.",
      }),
  )
