import * as Schema from "effect/Schema"

const NAME = /^[A-Za-z0-9][\w.-]*$/

/** A record whose keys become file names and command arguments. */
export const named = <A, I>(
  value: Schema.Schema<A, I>,
): Schema.Schema<Readonly<Record<string, A>>, Readonly<Record<string, I>>> =>
  Schema.Record({ key: Schema.String, value }).pipe(
    Schema.filter((record) => {
      const bad = Object.keys(record).find((key) => !NAME.test(key))
      return bad === undefined
        ? undefined
        : `${JSON.stringify(bad)} is no name: use letters, digits, dots, dashes and underscores`
    }),
  )

export const Positive = Schema.Int.pipe(Schema.positive())

/** Node's timers take a longer wait for one of a millisecond. */
export const Millis = Positive.pipe(
  Schema.filter((millis) => millis < 2 ** 31 || "is at most 2147483647, about 24 days"),
)

/** 0.99 is refused: it is far more likely meant as 99%, and as 0.99% it would pass nearly anything. */
export const Percent = Schema.Number.pipe(
  Schema.filter(
    (percent) => (percent > 1 && percent <= 100) || "is a percentage above 1, up to 100: write 99.5 for 99.5%",
  ),
)

/** A program and its arguments. No shell reads it. */
export const Command = Schema.NonEmptyArray(Schema.String).pipe(
  Schema.filter(([program]) => !/^[\w.-]+ /.test(program) || 'takes each word apart, as in ["node", "server.js"]'),
)

/** Text, or the name of the environment variable that holds it. */
export const Secret = Schema.Union(Schema.String, Schema.Struct({ env: Schema.String }))
export type Secret = typeof Secret.Type
