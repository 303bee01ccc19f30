import { LIMITS } from "../../../kernel/model/limits.ts"
import { scanJson } from "../../../kernel/value/json-tape.ts"
import { anySign, VALUE_SIGN } from "../rules/detect.ts"
import { applies } from "../rules/rule.ts"
import { findAuthorization, findCookies, findWhole } from "./credentials.ts"
import { deeper, type Finder, NONE, settle } from "./finding.ts"
import { findJson } from "./json.ts"
import { findMarkup, isMarkup } from "./markup.ts"
import { findProse, PROSE_SIGN } from "./prose.ts"
import { findForm, isForm } from "./url.ts"
import { BASE64_SIGN, findKnown, REPEATED } from "./values.ts"

/** The one test that most text fails, and so is searched no further. */
const SIGN = anySign([/[%&\\<{[]/, PROSE_SIGN, BASE64_SIGN, VALUE_SIGN])

/** The commonest noise. It passes that test slowly, and holds nothing. */
const UUID_OR_INSTANT = /^(?:[\da-f]{8}-[\da-f]{4}-[\da-f]{4}-[\da-f]{4}-[\da-f]{12}|\d{4}-\d\d-\d\dT[\d:.]{8,18}Z)$/

const JSON_START = /^[\s\ufeff]*[{[]/

const findByShape: Finder = (text, place, search) => {
  if (JSON_START.test(text) && place.depth < LIMITS.nesting) {
    const tape = scanJson(text.replace(/^\ufeff/, " "))
    if (!("problem" in tape)) return findJson(tape, place, search)
  }
  if (isMarkup(text)) return findMarkup(text, place, search)
  return isForm(text) ? findForm(text, place, search) : findProse(text, place, search)
}

/** Finds what is sensitive in text of any format or none, which may hold other formats in turn. */
export const findText: Finder = (text, place, search) => {
  if (text.length < 4 || place.isExempt) return NONE
  const isSought = search.known.length > 0
  if (isSought && search.known.some((known) => known.has(text))) return findWhole(text, place, { kind: REPEATED })
  if (!UUID_OR_INSTANT.test(text) && SIGN.test(text)) return deeper(findByShape, text, place, search)
  return isSought ? settle(findKnown(text, place, search), text) : NONE
}

/** Finds what is sensitive in the decoded value of a field. Every format ends here. */
export const findField: Finder = (text, place, search) => {
  const { rule } = place
  if (rule === undefined || !applies(rule, text)) return findText(text, place, search)
  if (rule.syntax === undefined) return findWhole(text, place, rule)
  return rule.syntax === "authorization" ? findAuthorization(text, place, rule) : findCookies(text, place, search, rule)
}
