const WIDTH = 100

/** Two columns, the second of which wraps. */
export const columns = (rows: ReadonlyArray<readonly [string, string]>): Array<string> => {
  const indent = Math.max(...rows.map(([left]) => left.length)) + 4
  const line = new RegExp(`\\S.{0,${WIDTH - indent - 1}}(?= |$)|\\S+`, "g")
  return rows.flatMap(([left, right]) =>
    (right.match(line) ?? [""]).map((part, at) => (at === 0 ? `  ${left}` : "").padEnd(indent) + part),
  )
}
