import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import { Unusable } from "./draft.ts"

/** A member that exporters leave out or set to null. */
export const maybe = <A, I>(
  schema: Schema.Schema<A, I>,
): Schema.optionalWith<Schema.Schema<A, I>, { nullable: true }> => Schema.optionalWith(schema, { nullable: true })

/** Text, which some exporters write as a number or a boolean. */
export const Text = Schema.transform(Schema.Union(Schema.String, Schema.Number, Schema.Boolean), Schema.String, {
  decode: String,
  encode: (text) => text,
})

/** Where the first fault lies. The library's formatters also print the value, however deep it is. */
const pathOf = (issue: ParseResult.ParseIssue): Array<PropertyKey> => {
  if (issue._tag === "Pointer") return [...[issue.path].flat(), ...pathOf(issue.issue)]
  if (issue._tag === "Composite") return pathOf([issue.issues].flat()[0]!)
  return "issue" in issue ? pathOf(issue.issue) : []
}

/** Decodes one entry, or skips it. Only the outer members are named, because deeper keys can be data. */
export const shaped = <A, I>(schema: Schema.Schema<A, I>): ((value: unknown) => A) => {
  const decode = ParseResult.decodeUnknownEither(schema)
  return (value) =>
    Either.getOrThrowWith(decode(value), (issue) => {
      const member = pathOf(issue).slice(0, 2).join(".")
      return new Unusable(member === "" ? "it is not an object" : `its ${member} is missing or malformed`)
    })
}
