import * as Data from "effect/Data"
import * as Schema from "effect/Schema"
import { InvalidInput, newerFormat } from "../../../kernel/model/failure.ts"
import { Chains } from "../log/chains.ts"
import { LOG_VERSION, type Sealed } from "../log/entry.ts"
import type { Batch } from "../sql/database.ts"
import { checkEntry, parseLine } from "./check.ts"
import { bodyIn, Header, Trailer } from "./format.ts"

export interface Place {
  readonly file: string
  readonly line: number
}

/** The history is not what it claims to be. */
export class Mismatch extends Data.TaggedError("Mismatch")<Place & { readonly problem: string }> {}

/** Consecutive lines of a file, without their ends. `first` is the number of the first. */
export interface Lines {
  readonly file: string
  readonly first: number
  readonly lines: ReadonlyArray<string>
}

/** What is kept of a checked entry. The parsed form is not: it would be most of the garbage collector's work. */
export interface Placed extends Place {
  readonly position: number
  readonly body: string
  readonly hash: string
}

export type Piece =
  | { readonly kind: "header"; readonly tenant: string }
  | {
      readonly kind: "entries"
      readonly entries: ReadonlyArray<Placed>
      readonly prepared: Batch | undefined
      readonly checkedAt: number
    }
  | { readonly kind: "trailer"; readonly trailer: Trailer; readonly place: Place }

const isHeader = Schema.is(Header)
const isTrailer = Schema.is(Trailer)

const notAnExport = (file: string): InvalidInput =>
  new InvalidInput({
    problem: `${file} does not start as a work-ledger export.`,
    next: "Name a file that `harness work-ledger export` wrote. Name the parts of a split one in order.",
  })

/** Checks the files as one text, which may hold several exports. Throws Mismatch or InvalidInput. */
export async function* piecesOf(
  source: AsyncIterable<Lines>,
  name: string,
  batchSize: () => number,
  prepare: (entries: ReadonlyArray<Sealed>) => Batch | undefined,
): AsyncGenerator<Piece> {
  let chains: Chains | undefined
  const entries: Array<Placed> = []
  const sealed: Array<Sealed> = []
  let place: Place | undefined
  for await (const { file, first, lines } of source) {
    for (const [offset, text] of lines.entries()) {
      if (text.trim() === "") continue
      const isFirst = place === undefined
      place = { file, line: first + offset }
      const value = parseLine(text)
      if (chains === undefined) {
        if (!isHeader(value))
          throw isFirst ? notAnExport(file) : new Mismatch({ ...place, problem: "it follows the trailer" })
        if (value.version > LOG_VERSION) throw newerFormat(file, value.version, LOG_VERSION)
        chains = new Chains()
        yield { kind: "header", tenant: value.tenant }
        continue
      }
      const trailer = value?.["entry"] === undefined && isTrailer(value) ? value : undefined
      if (trailer === undefined) {
        const checked = value === undefined ? "it is not JSON" : checkEntry(chains, value, bodyIn(text))
        if (typeof checked === "string") throw new Mismatch({ ...place, problem: checked })
        sealed.push(checked)
        entries.push({ file, line: place.line, position: chains.size, body: checked.body, hash: checked.hash })
      }
      if (entries.length >= (trailer === undefined ? batchSize() : 1)) {
        const checkedAt = performance.now()
        yield { kind: "entries", entries: entries.splice(0), prepared: prepare(sealed.splice(0)), checkedAt }
      }
      if (trailer !== undefined) {
        chains = undefined
        yield { kind: "trailer", trailer, place }
      }
    }
  }
  if (place === undefined) throw notAnExport(name)
  if (chains !== undefined) throw new Mismatch({ ...place, problem: "the export ends here, before its trailer" })
}
