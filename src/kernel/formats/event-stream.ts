import { createParser } from "eventsource-parser"
import { isContainer, type Member, objectOf, unparseable, Value } from "../value/value.ts"
import { jsonValue } from "./json.ts"

const dataValue = (data: string): Value => {
  const json = jsonValue(data)
  return isContainer(json) ? json : Value.string(data)
}

const withData = (block: string): string =>
  /^id(?::|$)/m.test(block) && !/^data(?::|$)/m.test(block)
    ? block.replace(/^id(?::|$)/m, "event: (none)\ndata\n$&")
    : block

/** The events of a finite stream. Comments, which servers send to keep a connection open, are no part of it. */
export const eventStreamValue = (text: string): Value => {
  const events: Array<Value> = []
  let problem: string | undefined
  let trailing: ReadonlyArray<Member> = []
  const parser = createParser({
    onError: () => (problem ??= "the event stream has a line that is not one of its fields"),
    onRetry: (retry) => events.push(objectOf([["retry", Value.leaf("number", String(retry))]])),
    onEvent: ({ event = "message", id, data }) => {
      const named: Array<Member> = id === undefined ? [] : [["id", Value.string(id)]]
      events.push(objectOf([["event", Value.string(event)], ...named, ["data", dataValue(data)], ...trailing]))
    },
  })
  // The parser passes over an id that has no data, though a client keeps it to resume from.
  parser.feed(text.replace(/\r\n?/g, "\n").split("\n\n").map(withData).join("\n\n"))
  // A client drops an event that the stream does not end, so it must equal neither a whole one nor none.
  trailing = [["unterminated", Value.leaf("boolean", "true")]]
  parser.feed("\n\n")
  return problem === undefined ? Value.array(events) : unparseable(text, problem)
}
