import { describe, type Difference } from "../compare/difference.ts"
import type { Request } from "../model/exchange.ts"
import type { FieldDiff, NoisyField } from "../model/findings.ts"
import { byCodeUnit } from "../model/text.ts"
import { holdsToken } from "../model/token.ts"
import { ruleProblem } from "../rules/check.ts"
import { formatField, formatSteps, type Path, type Step } from "../rules/field.ts"
import { routeOf } from "../rules/scope.ts"
import { groupBy } from "../value/value.ts"
import { hidesValues, type Kind, Symptoms } from "./propose.ts"
import { Scopes, type Surroundings } from "./scopes.ts"

const MOST_FIELDS = 500
const EVERY_LINE = "response.body.lines[*]"

interface Seen {
  readonly field: string
  /** Set where the field is a different thing on each route, as a whole body or a line of text is. */
  readonly route: string | undefined
  /** Decision logic has no noise: whatever varies in it is a fault. */
  readonly isDecision: boolean
  readonly example: FieldDiff
  readonly symptoms: Symptoms
  readonly scopes: Scopes
  /** Whether every difference was at the example's own indexes. */
  isAtOnePlace: boolean
}

const isLine = ({ path, recorded, live }: Difference): boolean =>
  path.length === 4 && path[2] === "lines" && (recorded ?? live)!.type === "string"

/** A number, a date, a UUID or a token: a key that is data, and no field's name. */
const isDataKey = (key: string): boolean => /^[\d-]+$|[\da-f]{8}-|[\da-f]{16}/i.test(key) || holdsToken(key)

/** One wildcard for every index, and for every key that is data. */
const ruleField = (path: Path): string =>
  formatSteps(
    path.map((at, depth): Step => {
      if (typeof at === "number") return { any: "index" }
      return depth > 1 && isDataKey(at) ? { any: "key" } : { at }
    }),
  )

const startsWith = (path: Path, prefix: Path): boolean => prefix.every((step, at) => step === path[at])

/** Drops what only follows from another difference: a body under another status, the elements of a shifted array. */
const rootCauses = (differences: ReadonlyArray<Difference>): ReadonlyArray<Difference> => {
  if (formatField(differences[0]!.path) === "response.status") return differences.slice(0, 1)
  const resized = differences.find(({ path, recorded, live }) => typeof path.at(-1) === "number" && !(recorded && live))
  return differences.filter(
    (each) => each === resized || resized === undefined || !startsWith(each.path, resized.path.slice(0, -1)),
  )
}

const noisyFields = (seen: Seen, kind: Kind | undefined, compared: number, around: Surroundings): Array<NoisyField> => {
  const { example, symptoms, scopes } = seen
  // A wildcard would let the steady elements beside the noisy one pass as well.
  const isSingledOut =
    seen.isAtOnePlace && (scopes.fixtures > 1 || /\[[1-9]/.test(example.field)) && !holdsToken(example.field)
  const field = hidesValues(kind) && isSingledOut ? example.field : seen.field
  return scopes.list(kind, seen.route !== undefined, around).map(([when, fixtures]) => {
    const proposal = kind && { field, ...kind, ...(when === undefined ? {} : { when }) }
    const isSound = proposal !== undefined && ruleProblem(proposal) === undefined
    const { valuesHash } = symptoms
    return {
      field,
      route: when,
      fixtures,
      rate: fixtures / compared,
      example,
      valuesHash,
      ...(isSound ? { proposal } : {}),
    }
  })
}

/** Learns which fields differ, and which rule would cover each. */
export class Noise {
  private readonly fields = new Map<string, Seen>()

  add({ method, path }: Request, differences: ReadonlyArray<Difference>): void {
    const route = routeOf(method, path)
    const counted = new Set<Seen>()
    const note = (field: string, isOfRoute: boolean, difference: Difference): void => {
      const key = isOfRoute ? `${field}\n${route}` : field
      if (!this.fields.has(key) && this.fields.size < MOST_FIELDS) {
        this.fields.set(key, {
          field,
          route: isOfRoute ? route : undefined,
          isDecision: method === "DECIDE",
          example: describe(difference),
          symptoms: new Symptoms(difference.path),
          scopes: new Scopes(),
          isAtOnePlace: true,
        })
      }
      const seen = this.fields.get(key)
      if (seen === undefined) return
      seen.symptoms.add(difference)
      seen.isAtOnePlace &&= formatField(difference.path) === seen.example.field
      if (!counted.has(seen)) seen.scopes.add(method, path)
      counted.add(seen)
    }
    for (const difference of rootCauses(differences)) {
      const field = ruleField(difference.path)
      const isOfText = field === EVERY_LINE && isLine(difference)
      note(field, isOfText || field === "response.body", difference)
      if (isOfText) note(formatField(difference.path), true, difference)
    }
  }

  /** Where a field is steady on some routes, its rule leaves those out. */
  list(compared: number, surroundingsOf: (field: string) => Surroundings): Array<NoisyField> {
    const all = [...this.fields].sort(([a], [b]) => byCodeUnit(a, b)).map(([, seen]) => seen)
    const isOfText = ({ field, route }: Seen): boolean => route !== undefined && field !== "response.body"
    const texts = groupBy(all.filter(isOfText), ({ route }) => route)
    const listed = (seen: Seen, kind = seen.isDecision ? undefined : seen.symptoms.proposal()): Array<NoisyField> =>
      noisyFields(seen, kind, compared, surroundingsOf(isOfText(seen) ? EVERY_LINE : seen.field))
    // One rule for all of a text's lines follows noise that moves from line to line.
    const ofLines = ([whole, ...lines]: Array<Seen>): Array<NoisyField> => {
      const kind = lines.length > 1 ? whole!.symptoms.proposalForLines(lines.length) : undefined
      return kind === undefined ? lines.flatMap((line) => listed(line)) : listed(whole!, kind)
    }
    return [
      ...all.filter((seen) => !isOfText(seen)).flatMap((seen) => listed(seen)),
      ...[...texts.values()].flatMap(ofLines),
    ]
  }
}
