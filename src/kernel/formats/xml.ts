import { SaxesParser, type SaxesTagNS } from "saxes"
import { LIMITS } from "../model/limits.ts"
import { Gathering } from "../value/gather.ts"
import { unparseable, Value } from "../value/value.ts"
import { readLikeXml, type Span } from "./xml-align.ts"

const XMLNS = "http://www.w3.org/2000/xmlns/"
const XSI = "http://www.w3.org/2001/XMLSchema-instance"
const XHTML = "http://www.w3.org/1999/xhtml"
const SOAP_1_2 = "http://www.w3.org/2003/05/soap-envelope"
const TEXT = "#text"
const NIL = Value.leaf("null", "null")
const BLANK = /^[ \t\r\n]*$/

/** An element that has begun. Most hold only text, and need neither list. */
class Open {
  text = ""
  isNil = false
  private attributes: Gathering | undefined
  private names: Array<string> | undefined
  private content: Array<Value> | undefined

  constructor(
    readonly uri: string,
    /** Where its content begins in the source. */
    readonly start: number,
    /** White space between elements is layout, unless it stands among text or the document says otherwise. */
    public keepsSpace: boolean,
  ) {}

  get isLeaf(): boolean {
    return this.content === undefined
  }

  attribute(name: string, value: string): void {
    ;(this.attributes ??= new Gathering()).add(name, Value.string(value))
  }

  child(name: string, value: Value): void {
    ;(this.names ??= []).push(name)
    ;(this.content ??= []).push(value)
  }

  endText(): void {
    if (this.text !== "") this.child(TEXT, Value.string(this.text))
    this.text = ""
  }

  /** `leaf` is its text, if it has no child elements. */
  value(leaf?: Value): Value {
    if (this.isNil && (this.attributes !== undefined || leaf?.text !== "")) this.attribute("@xsi:nil", "true")
    if (leaf === undefined) this.endText()
    else if (this.attributes === undefined) return this.isNil ? NIL : leaf
    else if (leaf.text !== "") this.child(TEXT, leaf)
    const { names = [], content = [], attributes: members = new Gathering() } = this
    const isProse =
      leaf !== undefined || this.keepsSpace || names.some((name, at) => name === TEXT && !BLANK.test(content[at]!.text))
    for (let at = 0; at < names.length; at++) if (isProse || names[at] !== TEXT) members.add(names[at]!, content[at]!)
    return members.value({ order: isProse || !names.includes(TEXT) ? names : names.filter((name) => name !== TEXT) })
  }
}

/** SOAP writes a fault's code with a prefix. */
const holdsName = ({ local, uri }: SaxesTagNS): boolean =>
  local === "faultcode" || (local === "Value" && uri === SOAP_1_2)

/**
 * Elements by local name, attributes as `@name`, text beside them as `#text`, and `@xmlns` wherever the namespace
 * changes. Prefixes do not count. No entity is ever defined, so none is ever fetched or expanded.
 */
export const xmlValue = (text: string): Value => {
  const parser = new SaxesParser({ xmlns: true })
  const outer: Array<Open> = []
  const spans: Array<Span> = []
  let open = new Open("", 0, false)
  let problem = "the XML is malformed"
  const expanded = (name: string): string => {
    const colon = name.indexOf(":")
    const uri = parser.resolve(colon < 0 ? "" : name.slice(0, colon))
    return uri ? `{${uri}}${name.slice(colon + 1)}` : name
  }
  const onText = (more: string): unknown => (open.text += more)
  // With a seventh handler, V8 makes the parser a dictionary and it takes twice as long.
  parser.on("text", onText)
  parser.on("cdata", onText)
  parser.on("doctype", (doctype) => open.attribute("#doctype", doctype.trim()))
  parser.on("processinginstruction", ({ target, body }) => open.attribute(`?${target}`, body))
  parser.on("opentag", (tag) => {
    if (outer.push(open) > LIMITS.nesting) parser.fail((problem = `the XML nests deeper than ${LIMITS.nesting} levels`))
    const parent = open
    parent.endText()
    open = new Open(tag.uri, parser.position, parent.keepsSpace || (tag.uri === XHTML && tag.local !== "html"))
    if (tag.uri !== parent.uri) open.attribute("@xmlns", tag.uri)
    // Listing no attributes takes as long as the rest of an element.
    if (text[open.start - tag.name.length - "<>".length] === "<") return
    for (const { uri, local, name, value } of Object.values(tag.attributes)) {
      if (name === "xml:space") open.keepsSpace = value === "preserve"
      if (uri === XSI && local === "nil" && /^(?:true|1)$/.test(value)) open.isNil = true
      else if (uri === "") open.attribute(`@${local}`, value)
      else if (uri !== XMLNS)
        open.attribute(`@{${uri}}${local}`, uri === XSI && local === "type" ? expanded(value) : value)
    }
  })
  parser.on("closetag", (tag) => {
    const isName = holdsName(tag)
    const leaf = open.isLeaf ? Value.string(isName ? expanded(open.text.trim()) : open.text) : undefined
    const isAsWritten = parser.position - open.start === open.text.length + tag.name.length + "</>".length
    if (leaf?.text && isAsWritten && !isName) spans.push({ start: open.start, leaf })
    const value = open.value(leaf)
    open = outer.pop()!
    open.child(tag.local, value)
  })
  try {
    parser.write(text).close()
  } catch {
    return unparseable(text, `${problem} at line ${parser.line}`)
  }
  const root = open.value()
  return Value.object(root.keys, root.children, {
    ...root.traits,
    reread: (other) => readLikeXml(root, text, spans, other),
  })
}
