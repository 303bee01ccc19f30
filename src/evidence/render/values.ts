import type { Request } from "../../kernel/model/exchange.ts"
import type { Exclusion, FieldDiff } from "../../kernel/model/findings.ts"
import { firstMismatch } from "../../kernel/model/text.ts"
import type { Style } from "./style.ts"

type Sides = Pick<FieldDiff, "legacy" | "candidate">

/** `width` characters of `text` from `from`, with an ellipsis for each end that was cut. */
const excerpt = (text: string, from: number, width: number): string => {
  if (text.length <= width) return text
  const inner = text.slice(from, from + width).replace(/^\p{Cs}|\p{Cs}$/gu, "")
  return `${from > 0 ? "…" : ""}${inner}${from + width < text.length ? "…" : ""}`
}

/** The start of `text`. */
export const clip = (text: string, width: number): string => excerpt(text, 0, width)

/** Both ends of a field, since its last name says most. */
export const clipField = (field: string, width: number): string =>
  field.length <= width ? field : `${field.slice(0, width / 2)}…${field.slice(-width / 2)}`

/** Both values. Long ones are cut down to the place where they first differ. */
export const sideBySide = (style: Style, { legacy, candidate }: Sides, width: number): [string, string] => {
  const at = firstMismatch(legacy ?? "", candidate ?? "")
  const from = legacy === candidate || at < width * 0.75 ? 0 : at - Math.floor(width / 2)
  const shown = (value?: string): string => (value === undefined ? "(absent)" : style.code(excerpt(value, from, width)))
  return [shown(legacy), shown(candidate)]
}

/** `legacy → candidate`. */
export const arrow = (style: Style, sides: Sides, width: number): string => sideBySide(style, sides, width).join(" → ")

const NATURES: Readonly<Record<FieldDiff["nature"], string | undefined>> = {
  changed: undefined,
  reordered: "the same elements in another order",
  respelled: "the same value in another spelling",
  unparseable: "could not be parsed",
}

export const noteOf = (difference: FieldDiff): string | undefined => difference.note ?? NATURES[difference.nature]

/** `field: legacy → candidate`, and what else is known of it. */
export const differenceLine = (style: Style, difference: FieldDiff, width: number): string => {
  const note = noteOf(difference)
  const line = `${style.code(clipField(difference.field, 2 * width))}: ${arrow(style, difference, width)}`
  return note === undefined ? line : `${line} (${style.prose(clip(note, 200))})`
}

export const requestLine = (style: Style, { method, path }: Request, width: number): string =>
  style.code(clip(`${method} ${path}`, width))

export const ruleLink = (style: Style, ruleId: string): string =>
  style.link(style.prose(ruleId), `normalization-ledger.md#${encodeURIComponent(ruleId)}`)

export const exclusionText = (style: Style, { field, ruleId }: Exclusion, width: number): string =>
  `${style.code(clipField(field, width))}: excluded by ${ruleLink(style, ruleId)}`

/** The first `limit` of `items`, and how many more there are. */
export const someOf = (items: ReadonlyArray<string>, limit: number): string =>
  items.slice(0, limit).join(", ") + (items.length > limit ? ` and ${items.length - limit} more` : "")
