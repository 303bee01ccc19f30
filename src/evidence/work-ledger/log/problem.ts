import * as ParseResult from "effect/ParseResult"

/** Where a value first misses its schema, in one short line. */
export const firstProblem = (error: ParseResult.ParseError): string => {
  const [{ path, message }] = ParseResult.ArrayFormatter.formatErrorSync(error) as [ParseResult.ArrayFormatterIssue]
  // What was found may be anything at all, and is not repeated.
  return `${path.join(".") || "its content"}: ${message.replace(/, actual .*/s, "")}`.slice(0, 200)
}
