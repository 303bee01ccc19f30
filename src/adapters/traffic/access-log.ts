import type { Header } from "../../kernel/model/exchange.ts"
import { attempt, type Draft, type Pass, Unusable } from "./draft.ts"
import { NOT_UTF8 } from "./entry.ts"
import { eachLine, type TrafficFile } from "./file.ts"

const QUOTED = String.raw`"([^"\\]*(?:\\.[^"\\]*)*)"`
/** The common and combined formats. Anything may stand before the time and after the user agent. */
const LINE = new RegExp(
  String.raw`^([^"[]*(?:\[[^\]"]*\][^"[]*)??)\[\d[^\]]*\] ${QUOTED} (?:\d{3}|-) \S+(?: ${QUOTED} ${QUOTED})?`,
)
/** Apache's vhost_combined opens with the host and port, then the client. */
const VIRTUAL_HOST = /^\s*([a-z][\w.-]*:\d+) \S+ - /i
/** Far past what a server accepts, and short enough for the expressions above. */
const LONGEST = 1 << 17

const fieldsOf = (line: string): RegExpExecArray | null => (line.length > LONGEST ? null : LINE.exec(line))

export const isLogLine = (line: string): boolean => fieldsOf(line) !== null

/** Servers write a quote, a backslash and bytes past ASCII as escapes. `bytes` is given a run of those as hex. */
const unescaped = (field: string, bytes: (hex: string) => string): string =>
  field.includes("\\")
    ? field.replace(/(?:\\x[\da-f]{2})+|\\(["\\])/gi, (run, plain) => plain ?? bytes(run.replaceAll("\\x", "")))
    : field

const inPath = (hex: string): string =>
  hex.replace(/../g, (byte) => (/^(?:22|5c)$/i.test(byte) ? inHeader(byte) : `%${byte.toUpperCase()}`))
const inHeader = (hex: string): string => Buffer.from(hex, "hex").toString("latin1")
/** One character for each byte, since escapes may hold bytes that are not UTF-8. */
const onWire = (text: string): string => (/[^\0-\x7f]/.test(text) ? Buffer.from(text).toString("latin1") : text)

const draftOf = (line: string): Draft => {
  if (line.includes("\ufffd")) throw new Unusable(NOT_UTF8)
  const [, start = "", request, referer = "-", agent = "-"] = fieldsOf(onWire(line)) ?? []
  if (request === undefined) throw new Unusable("it is not in the common or combined log format")
  const [, method, target] = /^([A-Z-]+) ((?:\/|https?:).*?)(?: HTTP\/[\d.]+)?$/.exec(request) ?? []
  if (method === undefined || target === undefined) throw new Unusable("it logs no request for a path")
  if (/^(?:POST|PUT|PATCH)$/.test(method)) throw new Unusable("a log does not hold the body of a POST, PUT or PATCH")
  const headers: Array<Header> = []
  const host = VIRTUAL_HOST.exec(start)?.[1]
  if (host !== undefined) headers.push(["host", host])
  if (referer !== "-" && referer !== "") headers.push(["referer", unescaped(referer, inHeader)])
  if (agent !== "-" && agent !== "") headers.push(["user-agent", unescaped(agent, inHeader)])
  return { method, url: unescaped(target, inPath), headers, wire: true }
}

export const readAccessLog =
  (file: TrafficFile): Pass =>
  () =>
    eachLine(file, (line, number) => attempt(`line ${number}`, () => draftOf(line)))
