import * as Args from "@effect/cli/Args"
import type { Span } from "@effect/cli/HelpDoc/Span"
import type { HelpDoc } from "@effect/cli/HelpDoc"
import * as Options from "@effect/cli/Options"
import type { Usage } from "@effect/cli/Usage"
import * as Option from "effect/Option"

export type Declaration = Args.Args<unknown> | Options.Options<unknown>

/** One argument or option, as help and refusals speak of it. */
export interface Parameter {
  /** Under which the handler gets its value. */
  readonly key: string
  readonly declaration: Declaration
  /** `--reason` or `<adapter>`. */
  readonly name: string
  /** `text`, `integer`, `float`, or choices with ` | ` between them. A switch has none, nor has a free argument. */
  readonly takes: string | undefined
  readonly optional: boolean
  readonly repeated: boolean
  readonly description: string
}

type Shape = Pick<Parameter, "name" | "takes" | "optional" | "repeated">

const shapeOf = (usage: Usage): Shape => {
  switch (usage._tag) {
    case "Named":
      return {
        name: usage.names[0]!,
        takes: Option.getOrUndefined(usage.acceptedValues),
        optional: false,
        repeated: false,
      }
    case "Optional":
      return { ...shapeOf(usage.usage), optional: true }
    case "Repeated":
      return { ...shapeOf(usage.usage), repeated: true }
    default:
      throw new TypeError("Each entry of a command's config must be one argument or one option.")
  }
}

const textOf = (span: Span): string =>
  span._tag === "Sequence"
    ? textOf(span.left) + textOf(span.right)
    : typeof span.value === "string"
      ? span.value
      : textOf(span.value)

const paragraphsOf = (doc: HelpDoc): Array<string> => {
  if (doc._tag === "Paragraph") return [textOf(doc.value)]
  if (doc._tag === "Sequence") return [...paragraphsOf(doc.left), ...paragraphsOf(doc.right)]
  return doc._tag === "DescriptionList" ? paragraphsOf(doc.definitions[0][1]) : []
}

export const parameterOf = (key: string, declaration: Declaration): Parameter => {
  const [usage, help] = Args.isArgs(declaration)
    ? [Args.getUsage(declaration), Args.getHelp(declaration)]
    : [Options.getUsage(declaration), Options.getHelp(declaration)]
  const shape = shapeOf(usage)
  // The library's own sentence on the type comes first, and its sentence on how often a list repeats comes last.
  const [, description = "", often = ""] = paragraphsOf(help)
  return { key, declaration, ...shape, optional: shape.optional || often.includes("zero or more"), description }
}

export const isOption = ({ name }: Parameter): boolean => name.startsWith("-")
