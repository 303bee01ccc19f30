import * as Option from "effect/Option"
import type { ParseIssue } from "effect/ParseResult"
import * as Predicate from "effect/Predicate"
import * as AST from "effect/SchemaAST"
import { closest, distance } from "fastest-levenshtein"
import { suggest } from "../../kernel/model/nearest.ts"
import { Settings } from "../../kernel/settings/settings.ts"
import { choicesOf, describe, keysOf, kindsOf, placesOf } from "./shape.ts"

// The library's own messages quote what was found, which may be a credential, and list every member of a union.

type Path = ReadonlyArray<string | number>

export interface Fault {
  readonly path: Path
  readonly sentence: string
  /** How far the text is from being right, to tell which member of a union was meant. */
  readonly cost: number
  /** For a mistyped key, the key that was meant. */
  readonly meant?: string
}

const NEAR = 2

const fault = (path: Path, sentence: string): Array<Fault> => [{ path, sentence, cost: 10 }]

const notAmong = (path: Path, choices: ReadonlyArray<string>, found: unknown): Array<Fault> => {
  if (typeof found === "string") return fault(path, `has no such choice. ${suggest(found.toLowerCase(), choices)}`)
  return fault(path, `should be one of ${choices.map((choice) => JSON.stringify(choice)).join(", ")}.`)
}

const wrongType = (path: Path, ast: AST.AST, found: unknown): Array<Fault> => {
  if (choicesOf(ast).length > 0) return notAmong(path, choicesOf(ast), found)
  return fault(path, `should be ${describe(ast)}${found === undefined ? ", and is undefined" : ""}.`)
}

const unknownKey = (path: Path, parent: AST.AST): Array<Fault> => {
  const key = String(path.at(-1))
  const meant = closest(key.toLowerCase(), keysOf(parent))
  const cost = Math.min(distance(key.toLowerCase(), meant.toLowerCase()), 10)
  const homes = placesOf(Settings.ast).filter((place) => place.at(-1) === key)
  const depth = Math.min(...homes.map(({ length }) => Math.abs(length - path.length)))
  const nearby = homes.filter(({ length }) => Math.abs(length - path.length) === depth).map((place) => place.join("."))
  // At the same depth, it is a setting of another kind of tap or of the other side.
  if (cost > NEAR && depth > 0 && nearby.length > 0)
    return [{ path, cost, sentence: `belongs at ${[...new Set(nearby)].join(" or ")}.` }]
  const advice =
    cost <= Math.max(NEAR, key.length / 2) ? `Did you mean ${meant}?` : `The settings are ${keysOf(parent).join(", ")}.`
  return [{ path, cost, meant, sentence: `is no setting here. ${advice}` }]
}

const total = (faults: ReadonlyArray<Fault>): number => faults.reduce((sum, { cost }) => sum + cost, 0)

const inUnion = (path: Path, ast: AST.AST, found: unknown, issues: ReadonlyArray<ParseIssue>): Array<Fault> => {
  const kinds = kindsOf(ast)
  if (kinds.length > 0 && Predicate.isRecord(found) && !kinds.includes(found["kind"] as string)) {
    return notAmong([...path, "kind"], kinds, found["kind"])
  }
  const isOtherKind = (one: Fault): boolean =>
    kinds.length > 0 && one.path.length === path.length + 1 && one.path.at(-1) === "kind"
  const entered = issues
    .filter((issue) => !isMismatch(issue))
    .map((issue) => faultsOf(issue, path, ast))
    .filter((faults) => !faults.some(isOtherKind))
  return entered.toSorted((a, b) => total(a) - total(b))[0] ?? wrongType(path, ast, found)
}

/** Whether the value is not even of the type that the issue's schema takes. */
const isMismatch = (issue: ParseIssue): boolean =>
  issue._tag === "Type" ||
  (issue._tag === "Composite" && issue.ast._tag === "Union" && [issue.issues].flat().every(isMismatch)) ||
  (issue._tag === "Refinement" && issue.kind === "From" && isMismatch(issue.issue)) ||
  (issue._tag === "Transformation" && isMismatch(issue.issue))

/** What is wrong, and where. `parent` is the schema that holds `path`. */
export const faultsOf = (issue: ParseIssue, path: Path = [], parent: AST.AST = Settings.ast): Array<Fault> => {
  switch (issue._tag) {
    case "Pointer": {
      const steps = [issue.path].flat().map((step) => (typeof step === "number" ? step : String(step)))
      return faultsOf(issue.issue, [...path, ...steps], parent)
    }
    case "Composite": {
      const issues = [issue.issues].flat()
      if (issue.ast._tag === "Union") return inUnion(path, issue.ast, issue.actual, issues)
      const faults = issues.flatMap((inner) => faultsOf(inner, path, issue.ast))
      // A mistyped key is one fault, though the right one is missing too.
      const isMeant = (one: Fault): boolean =>
        one.sentence === "is missing." &&
        one.path.length === path.length + 1 &&
        faults.some(
          ({ meant, cost, path: other }) =>
            other.length === one.path.length && cost <= NEAR && meant === one.path.at(-1),
        )
      return faults.filter((one) => !isMeant(one))
    }
    case "Refinement": {
      if (issue.kind === "From" || issue.issue._tag !== "Type") return faultsOf(issue.issue, path, parent)
      const wanted = Option.getOrElse(AST.getDescriptionAnnotation(issue.ast), () => "valid")
      return fault(path, `${issue.issue.message ?? `should be ${wanted}`}.`)
    }
    case "Transformation":
      return faultsOf(issue.issue, path, parent)
    case "Unexpected":
      return unknownKey(path, parent)
    case "Missing":
      return typeof path.at(-1) === "number" ? fault(path.slice(0, -1), "is empty.") : fault(path, "is missing.")
    default:
      return wrongType(path, issue.ast, issue.actual)
  }
}
