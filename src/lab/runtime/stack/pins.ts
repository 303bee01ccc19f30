import * as Either from "effect/Either"

/** One package of a lock file. */
export interface Pin {
  /** `name=version`, and for conda `=build`. */
  readonly spec: string
  readonly sha256: string
}

const LINE = /^(\w[\w.+-]*=[\w.+:~=!-]+)\[sha256=([0-9a-f]{64})\]$/

export const lineOf = ({ spec, sha256 }: Pin): string => `${spec}[sha256=${sha256}]`

/** The pins of a lock file in one fixed order, or what is wrong with it. */
export const parsePins = (text: string): Either.Either<Array<Pin>, string> => {
  const pins: Array<Pin> = []
  for (const [index, whole] of text.split(/\r\n?|\n/).entries()) {
    const line = whole.replace(/#.*/, "").trim()
    if (line === "") continue
    const [, spec, sha256] = LINE.exec(line) ?? []
    if (spec === undefined || sha256 === undefined) {
      return Either.left(`line ${index + 1} is not name=version[sha256=<a hash of 64 hex digits>]`)
    }
    pins.push({ spec, sha256 })
  }
  return pins.length === 0 ? Either.left("pins nothing") : Either.right(pins.sort((a, b) => (a.spec < b.spec ? -1 : 1)))
}
