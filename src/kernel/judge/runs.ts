import { escapeUnits } from "../model/text.ts"
import { TOKEN_PATTERN } from "../model/token.ts"
import { escapeRegExp } from "../rules/scope.ts"

// Text as runs of one kind, and the expressions that cover them.

const NAMES = "Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"

export const TIMES = [
  String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?`,
  String.raw`(?:${NAMES}),? \d\d? (?:${NAMES}) \d{4} \d\d:\d\d:\d\d`,
  String.raw`\d\d?[./-]\d\d?[./-]\d{4},? \d\d?:\d\d(?::\d\d)?(?:\s?[AP]M)?`,
  String.raw`\d\d?:\d\d:\d\d(?:\.\d+)?`,
]

/** Never written into a rule as they stand: a time moves tomorrow, and a token must not outlive its erasure. */
const NEVER_LITERAL = [...TIMES, `(?:${TOKEN_PATTERN})`]
const SHAPES = [...NEVER_LITERAL, "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"]
const WORD = String.raw`\d+\.\d+(?:e-?\d+)?|[A-Za-z0-9]+`
const RUN = new RegExp(`${SHAPES.map((source) => `(${source})`).join("|")}|${WORD}|[^]`, "g")

export interface Run {
  /** The expression for its kind, unless it is a mere word or character. */
  readonly shape: string | undefined
  readonly text: string
}

export const runsOf = (text: string): Array<Run> =>
  [...text.matchAll(RUN)].map((match) => ({ shape: SHAPES[match.slice(1).findIndex(Boolean)], text: match[0] }))

export const textOf = (runs: ReadonlyArray<Run>): string => runs.map(({ text }) => text).join("")

export const canBeLiteral = ({ shape }: Run): boolean => shape === undefined || !NEVER_LITERAL.includes(shape)

export const literal = (text: string): string => escapeRegExp(text).replace(/[^ -~]/g, escapeUnits)

/** How many runs all the lists have in common at their start, and then at their end. Each keeps at least one. */
export const commonEnds = (lists: ReadonlyArray<ReadonlyArray<Run>>): readonly [head: number, tail: number] => {
  const shortest = Math.min(...lists.map((runs) => runs.length))
  const isCommon = (at: number): boolean => lists.every((runs) => runs.at(at)!.text === lists[0]!.at(at)!.text)
  let head = 0
  let tail = 0
  while (head < shortest - 1 && isCommon(head)) head++
  while (head + tail < shortest - 1 && isCommon(-1 - tail)) tail++
  return [head, tail]
}

const MOST_CHOICES = 6

/** What covers the texts that stood at one place; undefined if only "anything" would. */
export const cover = (texts: ReadonlyArray<string>): string | undefined => {
  const distinct = [...new Set(texts)].sort()
  const all = (source: string): boolean => {
    const pattern = new RegExp(`^(?:${source})$`)
    return distinct.every((text) => pattern.test(text))
  }
  const shape = [...SHAPES, String.raw`\d+`, String.raw`-?\d+(?:\.\d+)?(?:e-?\d+)?`].find(all)
  if (shape !== undefined) return shape
  const unit = /[a-z]{1,2}$/.exec(distinct[0]!)?.[0]
  if (unit !== undefined && all(String.raw`\d{1,6}${unit}`)) return String.raw`\d+${unit}`
  const isRandom = distinct.some((text) => /\d|[a-z][A-Z]/.test(text)) || distinct.length > MOST_CHOICES
  const alphabet = isRandom ? ["[0-9a-f]+", "[A-Za-z0-9]+", String.raw`[\w+/=.-]+`].find(all) : undefined
  if (alphabet !== undefined) return alphabet
  const isChoice = distinct.length <= MOST_CHOICES && distinct.every((text) => runsOf(text).every(canBeLiteral))
  return isChoice ? `(?:${distinct.map(literal).join("|")})` : undefined
}
