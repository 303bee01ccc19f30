import parsers from "http-parser-js"
import { headerOf, pairHeaders } from "../../kernel/model/exchange.ts"
import { LIMITS } from "../../kernel/model/limits.ts"
import type { RawResponse } from "../../kernel/model/raw.ts"
import { attempt, type Draft, type Found, type Pass, Unusable } from "./draft.ts"
import { bytesOf, entryTooLarge, type TrafficFile } from "./file.ts"

const { HTTPParser } = parsers
// The default drops each byte's top bit.
HTTPParser.encoding = "latin1"

const SEPARATOR = Buffer.from("\n🐵🙈🙉\n")
/** A request waits for its response until this many later requests, or bytes, have been read. */
const WINDOW = { requests: 1000, bytes: 32 << 20 }

async function* payloadsOf(file: TrafficFile): AsyncGenerator<Array<Buffer>> {
  let pieces: Array<Buffer> = []
  let size = 0
  let count = 0
  // The end of a chunk is searched again with the next, since it may hold part of a separator.
  let rest: Buffer = Buffer.alloc(0)
  for await (const chunk of bytesOf(file)) {
    const payloads: Array<Buffer> = []
    rest = Buffer.concat([rest, chunk])
    for (let at = rest.indexOf(SEPARATOR); at >= 0; at = rest.indexOf(SEPARATOR)) {
      payloads.push(size === 0 ? rest.subarray(0, at) : Buffer.concat([...pieces, rest.subarray(0, at)]))
      ;[pieces, size, rest] = [[], 0, rest.subarray(at + SEPARATOR.length)]
    }
    count += payloads.length
    const searched = Math.max(0, rest.length - SEPARATOR.length)
    pieces.push(rest.subarray(0, searched))
    rest = rest.subarray(searched)
    if ((size += searched) > LIMITS.bodyBytes) throw entryTooLarge(file, `message ${count + 1}`)
    yield payloads
  }
  const last = Buffer.concat([...pieces, rest])
  if (last.length > SEPARATOR.length || last.toString().trim() !== "") yield [last]
}

/** The first whole HTTP message in `bytes`, with its chunks joined. */
const parse = (type: "REQUEST" | "RESPONSE", bytes: Buffer): (RawResponse & { url: string }) | undefined => {
  const parser = new HTTPParser(type)
  const body: Array<Buffer> = []
  let head: (Omit<RawResponse, "body"> & { url: string }) | undefined
  let message: (RawResponse & { url: string }) | undefined
  parser[HTTPParser.kOnHeadersComplete] = ({ headers, url, statusCode }) => {
    head = { url, status: statusCode, headers: pairHeaders(headers) }
    // The parser reads a negative length as a step back, without end.
    return /^\d*$/.test(headerOf(head.headers, "content-length") ?? "") ? 0 : ((head = undefined), 2)
  }
  parser[HTTPParser.kOnBody] = (chunk, start, length) => {
    if (!(length >= 0)) throw new Unusable("it has a malformed chunk")
    body.push(chunk.subarray(start, start + length))
  }
  parser[HTTPParser.kOnMessageComplete] = () => {
    if (head !== undefined && head.status !== 100) message ??= { ...head, body: Buffer.concat(body) }
  }
  parser.execute(bytes)
  parser.finish()
  return message
}

const requestIn = (bytes: Buffer): Draft => {
  const message = parse("REQUEST", bytes)
  if (message === undefined) throw new Unusable("it is cut short, or is not HTTP/1")
  const method = bytes.toString("latin1", 0, bytes.indexOf(" ")).trim()
  return { method, url: message.url, headers: message.headers, body: message.body, wire: true }
}

const withResponse = (request: Found, bytes: Buffer): Found => {
  if ("skipped" in request) return request
  const answered = attempt(request.place, () => {
    const { url: _, ...response } = parse("RESPONSE", bytes) ?? { url: "" }
    return "status" in response ? { ...request.draft, response } : request.draft
  })
  return "skipped" in answered ? request : answered
}

/** Each message opens with a line of its kind (1 a request, 2 its response, 3 a replay's response), an id and a time. */
export const readGoReplay = (file: TrafficFile): Pass =>
  async function* () {
    const waiting: Array<{ found: Found; id: string; size: number }> = []
    const byId = new Map<string, (typeof waiting)[number]>()
    let number = 0
    let held = 0
    for await (const payloads of payloadsOf(file)) {
      for (const payload of payloads) {
        const place = `message ${++number}`
        const start = payload.indexOf("\n") + 1
        const [, kind, id = ""] = /^([123]) (\S+) /.exec(payload.toString("latin1", 0, start)) ?? []
        const request = byId.get(id)
        if (kind === "2" && request !== undefined) {
          request.found = withResponse(request.found, payload.subarray(start))
          request.size += payload.length
          held += payload.length
        } else if (kind === "1" || kind === undefined) {
          const found = kind
            ? attempt(place, () => requestIn(payload.subarray(start)))
            : { place, skipped: "it has no GoReplay header line" }
          waiting.push({ found, id, size: payload.length })
          byId.set(id, waiting.at(-1)!)
          held += payload.length
        }
      }
      let ready = 0
      for (; waiting.length - ready > WINDOW.requests || held > WINDOW.bytes; ready++) {
        held -= waiting[ready]!.size
        if (byId.get(waiting[ready]!.id) === waiting[ready]) byId.delete(waiting[ready]!.id)
      }
      yield waiting.splice(0, ready).map(({ found }) => found)
    }
    yield waiting.map(({ found }) => found)
  }
