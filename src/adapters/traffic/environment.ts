import { existsSync, statSync } from "node:fs"
import path from "node:path"
import { parseEnv } from "node:util"
import { InvalidInput } from "../../kernel/model/failure.ts"
import { suggest } from "../../kernel/model/nearest.ts"
import { shellWord, visible } from "../../kernel/model/text.ts"
import { openFile, refusal, type TrafficFile, wholeText } from "./file.ts"
import { listOf, memberOf, membersOf, readJson, textAt } from "./json.ts"
import type { Variables } from "./variables.ts"

/** JetBrains' and Visual Studio's files. A later one wins. */
const EDITORS_FILES = ["http-client.env.json", "http-client.private.env.json", "http-client.env.json.user"]
const SHARED = "$shared"

/** The nearest of the editors' files, from a folder up to the top of its repository. */
const filesAbove = (folder: string): Array<string> => {
  const here = EDITORS_FILES.map((name) => path.join(folder, name)).filter((file) => existsSync(file))
  const isTop = existsSync(path.join(folder, ".git")) || path.dirname(folder) === folder
  return here.length > 0 || isTop ? here : filesAbove(path.dirname(folder))
}

/** Postman leaves a value empty for a script to fill. */
export const postmanValues = (entries: unknown): Array<readonly [string, string]> =>
  listOf(entries)
    .filter((entry) => !memberOf(entry, "disabled") && memberOf(entry, "enabled") !== false)
    .map((entry) => [textAt(entry, "key") || textAt(entry, "id"), textAt(entry, "value")] as const)
    .filter(([, value]) => value !== "")

const valuesIn = async (name: string): Promise<ReadonlyMap<string, string | undefined>> => {
  const file = await openFile(name)
  const text = await wholeText(file)
  if (!text.trimStart().startsWith("{")) return new Map(Object.entries(parseEnv(text)))
  const json = await readJson(file)
  const values = memberOf(json, "values") ?? memberOf(json, "environment", "values")
  if (Array.isArray(values)) return new Map(postmanValues(values))
  throw refusal(
    file,
    "is no Postman environment",
    "For an http-client.env.json, give --env the name of one of its environments.",
  )
}

/**
 * The variables of the environment that `--env` names: a Postman environment or a .env file, or one in the editors'
 * files. Where none is named, a variable must have one value in all of those.
 */
export const environmentFor = async (
  file: TrafficFile,
  chosen: string | undefined,
  isForEditor: boolean,
): Promise<Variables> => {
  const files = isForEditor ? filesAbove(path.dirname(path.resolve(file.path))) : []
  const documents = (await Promise.all(files.map(async (each) => readJson(await openFile(each))))).reverse()
  const keys = documents.toReversed().flatMap((document) => membersOf(document).map(([name]) => name))
  const names = [...new Set(keys)].filter((name) => !name.startsWith("$"))
  if (chosen !== undefined && !names.includes(chosen)) {
    if (statSync(chosen, { throwIfNoEntry: false })?.isFile()) {
      const values = await valuesIn(chosen)
      return (name) => values.get(name)
    }
    throw new InvalidInput({
      problem: `--env ${visible(chosen)} is neither a file nor an environment of an http-client.env.json.`,
      next: names.length > 0 ? visible(suggest(chosen, names)) : "Name a Postman environment or a .env file.",
    })
  }
  const valueIn = (environment: string, name: string): string | undefined =>
    [environment, SHARED]
      .flatMap((each) =>
        documents.flatMap((document) => [memberOf(document, each, name), memberOf(document, each, ...name.split("."))]),
      )
      .filter((value) => /string|number|boolean/.test(typeof value))
      .map(String)[0]
  return (name) => {
    const values = new Set((chosen === undefined ? names : [chosen]).map((each) => valueIn(each, name)))
    if (values.size <= 1) return [...values][0] ?? valueIn(SHARED, name)
    throw refusal(
      file,
      `uses a variable that differs between the environments of ${visible(path.relative("", files[0]!))}: ${visible(names.join(", "))}`,
      `Choose one with --env, such as --env ${shellWord(visible(names[0]!))}`,
    )
  }
}
