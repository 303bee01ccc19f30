import { SaxesParser, type SaxesTagNS } from "saxes"
import { LIMITS } from "../model/limits.ts"
import { gather, type Member, unparseable, Value } from "../value/value.ts"

const XMLNS = "http://www.w3.org/2000/xmlns/"
const XSI = "http://www.w3.org/2001/XMLSchema-instance"
const TEXT = "#text"

interface Open {
  readonly uri: string
  readonly attributes: Array<Member>
  readonly content: Array<Member>
  text: string
}

const flushText = (open: Open): void => {
  if (open.text !== "") open.content.push([TEXT, Value.string(open.text)])
  open.text = ""
}

const isBlank = ([name, value]: Member): boolean => name === TEXT && /^[ \t\r\n]*$/.test(value.text)

const elementValue = (open: Open): Value => {
  if (open.content.length === 0 && open.attributes.length === 0) return Value.string(open.text)
  const isLeaf = open.content.length === 0
  flushText(open)
  // White space between elements is layout, unless it stands among text.
  const isProse = isLeaf || open.content.some((member) => member[0] === TEXT && !isBlank(member))
  const content = isProse ? open.content : open.content.filter((member) => !isBlank(member))
  return gather([...open.attributes, ...content], { order: content.map(([name]) => name) })
}

/**
 * Elements by local name, attributes as `@name`, text beside them as `#text`, and `@xmlns` wherever the namespace
 * changes. Prefixes do not count. No entity is ever defined, so none is ever fetched or expanded.
 */
export const xmlValue = (text: string): Value => {
  const parser = new SaxesParser({ xmlns: true })
  const stack: Array<Open> = [{ uri: "", attributes: [], content: [], text: "" }]
  const top = (): Open => stack[stack.length - 1]!
  const expanded = (name: string): string => {
    const colon = name.indexOf(":")
    const uri = parser.resolve(colon < 0 ? "" : name.slice(0, colon))
    return uri ? `{${uri}}${name.slice(colon + 1)}` : name
  }
  const attributesOf = (tag: SaxesTagNS): Array<Member> =>
    Object.values(tag.attributes)
      .filter(({ uri }) => uri !== XMLNS)
      .map(({ uri, local, value }) => [
        uri === "" ? `@${local}` : `@{${uri}}${local}`,
        Value.string(uri === XSI && local === "type" ? expanded(value) : value),
      ])
  let problem = "the XML is malformed"
  parser.on("text", (more) => (top().text += more))
  parser.on("cdata", (more) => (top().text += more))
  parser.on("doctype", (doctype) => top().attributes.push(["#doctype", Value.string(doctype.trim())]))
  parser.on("processinginstruction", ({ target, body }) => top().attributes.push([`?${target}`, Value.string(body)]))
  parser.on("opentag", (tag) => {
    if (stack.length > LIMITS.nesting) parser.fail((problem = `the XML nests deeper than ${LIMITS.nesting} levels`))
    flushText(top())
    const namespace: Array<Member> = tag.uri === top().uri ? [] : [["@xmlns", Value.string(tag.uri)]]
    stack.push({ uri: tag.uri, attributes: [...namespace, ...attributesOf(tag)], content: [], text: "" })
  })
  parser.on("closetag", ({ local }) => {
    const open = stack.pop()!
    if (local === "faultcode") open.text = expanded(open.text.trim())
    top().content.push([local, elementValue(open)])
  })
  try {
    parser.write(text).close()
  } catch {
    return unparseable(text, `${problem} at line ${parser.line}`)
  }
  return elementValue(top())
}
