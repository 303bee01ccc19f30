import { TOKEN_PATTERN } from "../model/token.ts"
import { escapeRegExp } from "../rules/scope.ts"

const NAMES = "Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"

/** Runs of text, most specific first. A time that is constant today moves tomorrow, and a token must not outlive its erasure in a rule. */
const RUNS = [
  { source: String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?`, isNeverLiteral: true },
  { source: String.raw`(?:${NAMES}),? \d\d? (?:${NAMES}) \d{4} \d\d:\d\d:\d\d`, isNeverLiteral: true },
  { source: String.raw`\d\d:\d\d:\d\d(?:\.\d+)?`, isNeverLiteral: true },
  { source: "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}", isNeverLiteral: false },
  { source: `(?:${TOKEN_PATTERN})`, isNeverLiteral: true },
  { source: String.raw`\d+\.\d+(?:e-?\d+)?|[A-Za-z0-9]+`, isNeverLiteral: false },
]
const RUN = new RegExp(`${RUNS.map(({ source }) => `(${source})`).join("|")}|[^]`, "g")
const WORD = RUNS.length - 1

interface Run {
  readonly kind: number
  readonly text: string
}

const runsOf = (text: string): Array<Run> =>
  [...text.matchAll(RUN)].map((match) => ({
    kind: match.slice(1).findIndex((group) => group !== undefined),
    text: match[0],
  }))

const literal = (text: string): string =>
  escapeRegExp(text).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)

const MOST_CHOICES = 6

/** What covers the texts that stood at one place; undefined if only "anything" would. */
const cover = (texts: ReadonlyArray<string>): string | undefined => {
  const distinct = [...new Set(texts)].sort()
  const all = (pattern: RegExp): boolean => distinct.every((text) => pattern.test(text))
  const isRandom =
    all(/^[\w+/=.-]+$/) && (distinct.some((text) => /\d|[a-z][A-Z]/.test(text)) || distinct.length > MOST_CHOICES)
  if (all(/^\d+$/)) return String.raw`\d+`
  if (all(/^-?\d+(?:\.\d+)?(?:e-?\d+)?$/)) return String.raw`-?\d+(?:\.\d+)?(?:e-?\d+)?`
  const unit = /[a-z]{1,2}$/.exec(distinct[0]!)?.[0]
  if (unit !== undefined && all(new RegExp(`^\\d{1,6}${unit}$`))) return String.raw`\d+${unit}`
  if (isRandom)
    return all(/^[0-9a-f]+$/) ? "[0-9a-f]+" : all(/^[A-Za-z0-9]+$/) ? "[A-Za-z0-9]+" : String.raw`[\w+/=.-]+`
  return distinct.length <= MOST_CHOICES ? `(?:${distinct.map(literal).join("|")})` : undefined
}

const coverRun = (runs: ReadonlyArray<Run>): string | undefined => {
  const [{ kind, text }] = runs as [Run]
  const isOneKind = runs.every((run) => run.kind === kind)
  if (isOneKind && RUNS[kind]?.isNeverLiteral) return RUNS[kind].source
  if (runs.every((run) => run.text === text)) return literal(text)
  return isOneKind && kind >= 0 && kind !== WORD ? RUNS[kind]!.source : cover(runs.map((run) => run.text))
}

/** The narrowest expression that matches every sample: literal where they agree, a class where they vary. */
export const patternFor = (samples: ReadonlyArray<string>): string | undefined => {
  const split = samples.map(runsOf)
  const shortest = Math.min(...split.map((runs) => runs.length))
  const at = (index: number): Array<Run> => split.map((runs) => runs.at(index)!)
  const isConstant = (index: number): boolean => at(index).every(({ text }, _, [first]) => text === first!.text)
  let pieces: Array<string | undefined>
  if (split.every((runs) => runs.length === shortest)) {
    pieces = split[0]!.map((_, index) => coverRun(at(index)))
  } else {
    let head = 0
    let tail = 0
    while (head < shortest - 1 && isConstant(head)) head++
    while (head + tail < shortest - 1 && isConstant(-1 - tail)) tail++
    const middles = split.map((runs) =>
      runs
        .slice(head, runs.length - tail)
        .map(({ text }) => text)
        .join(""),
    )
    pieces = [
      ...Array.from({ length: head }, (_, index) => coverRun(at(index))),
      cover(middles),
      ...Array.from({ length: tail }, (_, index) => coverRun(at(index - tail))),
    ]
  }
  if (pieces.includes(undefined)) return undefined
  const source = `^${pieces.join("")}$`
  const pattern = new RegExp(source)
  return samples.every((sample) => pattern.test(sample)) ? source : undefined
}
