import * as Effect from "effect/Effect"
import { InvalidInput, newerFormat } from "../../kernel/model/failure.ts"
import { chainOf, type Entry } from "./entries.ts"

const FORMAT_VERSION = 1

/** A first line that counts the entries, so that a lost last one shows, and then one line for each. */
export const renderLedger = (entries: ReadonlyArray<Entry>): string => {
  const chain = chainOf(entries)
  const head = { formatVersion: FORMAT_VERSION, entries: entries.length, head: chain.at(-1) }
  return [head, ...entries.map((entry, at) => ({ ...entry, hash: chain[at] }))]
    .map((line) => `${JSON.stringify(line)}\n`)
    .join("")
}

const parseLine = (line: string): Record<string, unknown> => {
  try {
    return { ...(JSON.parse(line) as object) }
  } catch {
    return {}
  }
}

/** Reads the entries, and refuses a file that anything but the harness has changed. Line endings do not count. */
export const parseLedger = (name: string, text: string): Effect.Effect<Array<Entry>, InvalidInput> => {
  const [head = {}, ...lines] = text
    .trim()
    .split(/\s*\n\s*/)
    .map(parseLine)
  const { formatVersion } = head
  if (typeof formatVersion === "number" && formatVersion > FORMAT_VERSION)
    return newerFormat(name, formatVersion, FORMAT_VERSION)
  const entries = lines.map(({ hash: _, ...entry }) => entry as unknown as Entry)
  const chain = chainOf(entries)
  const edited = lines.findIndex(({ hash }, at) => hash !== chain[at])
  if (
    edited < 0 &&
    formatVersion === FORMAT_VERSION &&
    head["entries"] === entries.length &&
    head["head"] === chain.at(-1)
  ) {
    return Effect.succeed(entries)
  }
  return new InvalidInput({
    problem: `The normalization ledger ${name} was edited by hand: ${edited < 0 ? "its first line does not match its entries" : `entry ${edited + 1} does not match its hash`}.`,
    next: "Restore it from version control, and change rules with `harness normalize add` and `harness normalize retire`.",
  })
}
