import { holdsToken } from "../../../kernel/model/token.ts"

/** What a field's name says about its value. */
export interface Rule {
  /** `plain` marks amounts, ids and their like, whose digits are never taken for a card, a phone or an address. */
  readonly kind: string
  readonly doubtful?: true
  /** The name alone is not enough: the value must look like this too. */
  readonly only?: RegExp
  /** Part of the value stays readable. */
  readonly syntax?: "authorization" | "cookie" | "set-cookie"
  /** Nothing inside the field stays readable, not even an id or a type. */
  readonly total?: true
}

export const PLAIN: Rule = { kind: "plain" }

/** Long enough, and irregular enough, to be a credential rather than a word or a date. */
export const OPAQUE_VALUE = /^(?!\d{4}-\d\d-\d\d)(?:(?=\D*\d)\S{12}\S*|[\w+/=-]{20}[\w+/=-]*)$/
export const INSTANT = /^(?:\d{4}-\d\d-\d\d[T ]\d\d:|1\d{9}(?:\d{3}){0,3}(?:\.\d+)?$)/
export const CARD_DIGITS = /^(?:\d[ -]?){12,19}$/
export const DIGITS = /^[+(]?\d[\d ().-]{5,24}$/
/** Shops call an order's number its name. */
const REFERENCE = /^(?:#[A-Z]{0,5}|[A-Z]{1,5}-)\d[\d-]*$/
export const FULL_NAME = /^\p{Lu}[\p{L}'’.-]{0,40}(?: \p{L}[\p{L}'’.-]{0,40}){0,3} \p{Lu}[\p{L}'’-]{1,40}$/u

/** Whether a rule covers a value. Mere suspicion leaves a point in time readable, for a `timestamp` rule to check. */
export const applies = ({ only, doubtful, kind }: Rule, value: string): boolean =>
  !(doubtful && kind === "name" && REFERENCE.test(value)) &&
  (only === undefined || (only.test(value) && !holdsToken(value))) &&
  !(doubtful && kind !== "birth-date" && kind !== "phone" && INSTANT.test(value))
