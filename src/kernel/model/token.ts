/**
 * The two shapes of a masked value. A text token is `masked_<kind>_<20 letters>`, which needs no escaping in any
 * format. A JSON number becomes a number that no service sends: a 7, 23 digits, and the exponent -777.
 */
export const TOKEN_PATTERN = String.raw`masked_[a-z]+_[a-z]{20}|7\d{23}e-777`

const WHOLE = new RegExp(`^(?:${TOKEN_PATTERN})$`)
const ANYWHERE = new RegExp(TOKEN_PATTERN)
/** Shared, so it is for `match`, `matchAll` and `replace`, which leave no position in it. */
export const TOKENS = new RegExp(TOKEN_PATTERN, "g")

export const isToken = (text: string): boolean => WHOLE.test(text)
export const holdsToken = (text: string): boolean => ANYWHERE.test(text)

/** The text with the real value in place of each token that `secrets` knows. */
export const unmasked = (text: string, secrets: ReadonlyMap<string, string>): string =>
  secrets.size === 0 ? text : text.replace(TOKENS, (token) => secrets.get(token) ?? token)
