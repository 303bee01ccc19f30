import yaml from "js-yaml"
import { LIMITS } from "../../kernel/model/limits.ts"
import { refusal, type TrafficFile, wholeText } from "./file.ts"

/** A number that a double would respell, such as 1.50, 007 or 9007199254740993. */
export class Spelled {
  readonly #text: string
  constructor(text: string) {
    this.#text = text
  }
  // Without a tag of its own, js-yaml would not ask for its text when it is a key.
  get [Symbol.toStringTag](): string {
    return "Spelled"
  }
  toString(): string {
    return this.#text
  }
}

/** A scalar's text; undefined for null, a list or a mapping. */
export const scalarText = (value: unknown): string | undefined =>
  value !== undefined && (typeof value !== "object" || value instanceof Spelled || Buffer.isBuffer(value))
    ? String(value)
    : undefined

const number = (tag: string): yaml.Type =>
  new yaml.Type(`tag:yaml.org,2002:${tag}`, {
    kind: "scalar",
    resolve: (text) => /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i.test(text),
    construct: (text) => (String(Number(text)) === text ? Number(text) : new Spelled(text)),
  })

const binary = (tag: string): yaml.Type =>
  new yaml.Type(tag, { kind: "scalar", construct: (text) => Buffer.from(text ?? "", "base64") })

/** Dates stay text, and a language's own tags (`!ruby/…`, `!!python/…`) are read as the plain data under them. */
const SCHEMA = yaml.CORE_SCHEMA.extend({
  implicit: [
    number("int"),
    number("float"),
    new yaml.Type("tag:yaml.org,2002:merge", { kind: "scalar", resolve: (text) => text === "<<" }),
  ],
  explicit: [
    binary("!binary"),
    binary("tag:yaml.org,2002:binary"),
    ...(["scalar", "sequence", "mapping"] as const).map((kind) => new yaml.Type("", { kind, multi: true })),
  ],
})

/** YAML takes about twenty times its size in memory. */
const YAML_BYTES = 64 * 1024 * 1024

/** A whole file as YAML or JSON. The parser's own message quotes the text, so it is not passed on. */
export const readYaml = async (file: TrafficFile): Promise<unknown> => {
  const text = await wholeText(file, YAML_BYTES)
  try {
    const options = { schema: SCHEMA, json: true, maxDepth: LIMITS.nesting }
    const documents = yaml.loadAll(text, null, options).filter((document) => document !== null)
    if (documents.length <= 1) return documents[0]
  } catch (cause) {
    const { mark, reason = "" } = cause as Partial<yaml.YAMLException>
    // A reason that names an alias or a tag has quotes or marks in it.
    const detail = (mark ? ` at line ${mark.line + 1}` : "") + (/^[a-z ,;-]+$/i.test(reason) ? `: ${reason}` : "")
    throw refusal(file, `is not valid YAML${detail}`, "Mend it, then run the command again.")
  }
  throw refusal(file, "holds several YAML documents", "Put each in a file of its own.")
}
