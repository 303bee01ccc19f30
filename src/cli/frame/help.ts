import { columns } from "./columns.ts"
import type { Command, Group } from "./command.ts"
import { isOption, type Parameter } from "./parameter.ts"

/** For the options whose own name does not say what they take. */
const TAKES: Readonly<Record<string, string>> = {
  "--by": "NAME",
  "--candidate": "URL",
  "--changed": "REF",
  "--confirm": "NAME",
  "--connection": "URL",
  "--fixture": "FILE",
  "--fixtures": "ID",
  "--from": "FILE",
  "--junit": "FILE",
  "--legacy": "URL",
  "--listen": "HOST:PORT",
  "--match": "REGEXP",
  "--out": "PATH",
  "--reason": "TEXT",
  "--report": "FILE",
  "--threshold": "PERCENT",
  "--when": "SCOPE",
  "--within": "N",
}

const placeholder = (parameter: Parameter): string => {
  if (parameter.takes === undefined || !isOption(parameter)) return ""
  if (parameter.name in TAKES) return ` ${TAKES[parameter.name]}`
  return parameter.takes === "integer" || parameter.takes === "float"
    ? " N"
    : ` ${parameter.name.split("-").at(-1)!.toUpperCase()}`
}

const label = (parameter: Parameter): string =>
  `${parameter.name}${placeholder(parameter)}${parameter.repeated && !isOption(parameter) ? "..." : ""}`

/** `harness verify <adapter> <unit> [options]`. `words` is what was typed to reach the command. */
export const usageOf = (words: string, parameters: ReadonlyArray<Parameter>): string =>
  [
    words,
    ...parameters.filter((each) => !isOption(each)).map((each) => (each.optional ? `[${label(each)}]` : label(each))),
    ...parameters.filter((each) => isOption(each) && !each.optional).map(label),
    "[options]",
  ].join(" ")

export const commandHelp = (words: string, { about, parameters }: Command): string =>
  [
    about.summary,
    "",
    `Usage: ${usageOf(words, parameters)}`,
    "",
    ...columns(parameters.map((each) => [label(each), each.description])),
    "",
    `Example: ${about.example}`,
  ].join("\n")

export const groupHelp = (words: string, { members }: Group): string =>
  [
    `Usage: ${words} <command> [options]`,
    "",
    ...columns(members.map(({ name, about }) => [name, about.summary])),
    "",
    `Example: ${members[0].about.example}`,
    `\`${words} <command> --help\` gives a command's options.`,
  ].join("\n")
