import { byCodeUnit, detached } from "../model/text.ts"
import { partial } from "../rules/compiled.ts"
import { groupBy } from "../value/value.ts"
import { commonEnds, cover, literal, runsOf, textOf, TIMES } from "./runs.ts"

/** A place where two texts differ, between text in which they agree. */
interface Spot {
  readonly before: string
  readonly texts: readonly [string, string]
  readonly after: string
}

const LONGEST_WORD = 2000
const WORD = new RegExp(String.raw`((?:${TIMES.join("|")}|[\w+/=.:-]){1,${LONGEST_WORD}})`)
const CONTEXT = 24
const MOST_SPOTS = 400
const MOST_PLACES = 8
const MOST_TEXT = 200_000

/** Random base64 has `+` and `/` anywhere, so two values may share one at either end by chance. */
const BASE64 = /(?=[\w+/-]*[A-Z])(?=[\w+/-]*[a-z])[\w+/-]{20,}=*$/

const spotOf = (ours: string, theirs: string, before: string, after: string): Spot => {
  const split = [runsOf(ours), runsOf(theirs)] as const
  const [head, tail] = commonEnds(split)
  let [start, end] = [textOf(split[0].slice(0, head)), textOf(split[0].slice(split[0].length - tail))]
  if ([ours, theirs].every((word) => BASE64.test(word)) && /^[+/=_-]*$/.test(end)) {
    ;[start, end] = [start.replace(/(?<=^|[=:])[+/_-]+$/, ""), ""]
  }
  const inner = (word: string): string => detached(word.slice(start.length, word.length - end.length))
  return {
    // Digits and tokens are a fixture's own data, and no part of the place.
    before: detached(
      (before + start)
        .slice(-2 * CONTEXT)
        .replace(/^[^]*(?:\d[A-Za-z]*|masked_\w*|[a-z]{20})/, "")
        .slice(-CONTEXT),
    ),
    texts: [inner(ours), inner(theirs)],
    after: /^\d/.test(end + after) ? "" : (end + after).slice(0, 1),
  }
}

/** The word that names a spot, and what stands between the two. */
const labelOf = ({ before, after }: Spot): string => `${/[A-Za-z]*[^A-Za-z]*$/.exec(before)![0]}\n${after}`

const commonSuffix = (texts: ReadonlyArray<string>): string =>
  texts.reduce((common, text) => {
    let length = 0
    while (length < common.length && common.at(-1 - length) === text.at(-1 - length)) length++
    return common.slice(common.length - length)
  })

const placePattern = (spots: ReadonlyArray<Spot>): string | undefined => {
  const inner = cover(spots.flatMap(({ texts }) => texts))
  const before = commonSuffix(spots.map((spot) => spot.before))
  const { after } = spots[0]!
  return inner && `${before && `(?<=${literal(before)})`}${inner}${after && `(?=${literal(after)})`}`
}

/** The places at which longer texts differ from their replays, for a pattern that leaves the rest of them checked. */
export class Spots {
  private readonly spots: Array<Spot> = []
  private readonly samples: Array<readonly [string, string]> = []
  private characters = 0
  private isAligned = true

  add(recorded: string, live: string): void {
    this.isAligned &&= recorded.length + live.length <= 10 * MOST_TEXT
    if (!this.isAligned || this.spots.length >= MOST_SPOTS) return
    const [ours, theirs] = [recorded.split(WORD), live.split(WORD)]
    this.isAligned =
      ours.length === theirs.length &&
      ours.every((word, at) => word === theirs[at] || (at % 2 === 1 && word.length < LONGEST_WORD))
    for (let at = 0, offset = 0, steadyFrom = 0; this.isAligned && at < ours.length; offset += ours[at++]!.length) {
      if (ours[at] === theirs[at] || this.spots.length >= MOST_SPOTS) continue
      const before = recorded.slice(Math.max(steadyFrom, offset - 2 * CONTEXT), offset)
      steadyFrom = offset + ours[at]!.length
      this.spots.push(spotOf(ours[at]!, theirs[at]!, before, ours[at + 1]!))
    }
    if (this.characters > MOST_TEXT) return
    this.characters += recorded.length
    this.samples.push([detached(recorded), detached(live)])
  }

  /** Whether words outside the markup name each place, so that it can be told from the rest of a page. */
  get areNamed(): boolean {
    return [...groupBy(this.spots, labelOf).values()].every((spots) =>
      /[A-Za-z]{2}/.test(commonSuffix(spots.map(({ before }) => before)).replace(/(?:^|<)[^<>]*>|<\w+/g, "")),
    )
  }

  /** Undefined if it would also cover something that no replay changed. */
  pattern(): string | undefined {
    const places = [...groupBy(this.spots, labelOf).values()].map(placePattern)
    if (!this.isAligned || places.length === 0 || places.length > MOST_PLACES) return undefined
    const sources = places.filter((source) => source !== undefined).sort(byCodeUnit)
    const isSound = sources.length === places.length && !sources.some((source) => this.coversData(source))
    return isSound ? partial(sources.join("|")) : undefined
  }

  private coversData(source: string): boolean {
    const every = new RegExp(source, "g")
    const matches = this.samples
      .map((pair) => pair.map((text) => text.match(every) ?? []))
      .filter(([ours]) => ours!.length > 0)
    return matches.every(([ours, theirs]) => ours!.some((text, at) => text === theirs![at]))
  }
}
