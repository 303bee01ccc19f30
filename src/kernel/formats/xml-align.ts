import { firstMismatch } from "../model/text.ts"
import { Value } from "../value/value.ts"

/** The text of an element that has nothing else in it, where the source spells it without any markup or escape. */
export interface Span {
  readonly start: number
  readonly leaf: Value
}

/** Text that the parser would give as it stands. */
const PLAIN = /[^<&\]\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\ud800-\udfff\ufffe\uffff]+(?=<)/y

const replacing = (value: Value, changed: ReadonlyMap<Value, Value>): Value => {
  const { children } = value
  if (children.length === 0) return changed.get(value) ?? value
  let own: Array<Value> | undefined
  for (let at = 0; at < children.length; at++) {
    const child = replacing(children[at]!, changed)
    if (child !== children[at]) (own ??= children.slice())[at] = child
  }
  return own === undefined ? value : value.withChildren(own)
}

/** Reads `other` as `root` with the texts that differ put in. Undefined if the two sources differ anywhere else. */
export const readLikeXml = (
  root: Value,
  source: string,
  spans: ReadonlyArray<Span>,
  other: string,
): Value | undefined => {
  const changed = new Map<Value, Value>()
  let next = 0
  for (let at = 0, shift = 0; ; next++) {
    at = firstMismatch(source, other, at, shift)
    if (at === source.length && at + shift === other.length) return replacing(root, changed)
    while (next < spans.length && spans[next]!.start + spans[next]!.leaf.text.length < at) next++
    const span = spans[next]
    if (span === undefined || span.start > at) return undefined
    PLAIN.lastIndex = span.start + shift
    const text = PLAIN.exec(other)?.[0]
    if (text === undefined) return undefined
    changed.set(span.leaf, Value.string(text))
    at = span.start + span.leaf.text.length
    shift += text.length - span.leaf.text.length
  }
}
