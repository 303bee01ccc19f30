import { canBeLiteral, commonEnds, cover, literal, runsOf, textOf } from "./runs.ts"

export type Sample = readonly [recorded: string, live: string]

/** A longer text would make a rule that nobody can read. */
const LONGEST = 200

/**
 * The narrowest expression that matches the whole of every sample: literal where they agree, a class where they vary.
 * Undefined if it would also cover something that no replay changed, which is data and has to stay checked.
 */
export const wholePattern = (samples: ReadonlyArray<Sample>): string | undefined => {
  const texts = samples.flat()
  if (texts.some((text) => text.length > LONGEST)) return undefined
  const split = texts.map(runsOf)
  const isAligned = split.every((runs) => runs.length === split[0]!.length)
  const [head, tail] = isAligned ? [split[0]!.length, 0] : commonEnds(split)
  const place = (at: number): string | undefined => {
    const runs = split.map((each) => each.at(at)!)
    if (runs.every(({ text }) => text === runs[0]!.text))
      return canBeLiteral(runs[0]!) ? literal(runs[0]!.text) : undefined
    const hasChanged = samples.some((_, n) => runs[2 * n]!.text !== runs[2 * n + 1]!.text)
    return hasChanged ? cover(runs.map(({ text }) => text)) : undefined
  }
  const middle = (): string | undefined => {
    const middles = split.map((runs) => runs.slice(head, runs.length - tail))
    const holdsData = samples.every((_, n) => commonEnds(middles.slice(2 * n, 2 * n + 2)).some((runs) => runs > 1))
    return holdsData ? undefined : cover(middles.map(textOf))
  }
  const pieces = [
    ...Array.from({ length: head }, (_, at) => place(at)),
    ...(isAligned ? [] : [middle()]),
    ...Array.from({ length: tail }, (_, at) => place(at - tail)),
  ]
  return pieces.includes(undefined) ? undefined : `^${pieces.join("")}$`
}
