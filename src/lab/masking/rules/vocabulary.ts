import { NAMES } from "./names.ts"
import { PLAIN, type Rule } from "./rule.ts"

/** `totalEmails` and `maxTokens` count. */
const COUNTING = /^(?:num|number_of|total|max|min|count)_/

/** What stays readable inside an address, a token or another sensitive object. */
const NEUTRAL =
  /(?:^|_)(?:type|kind|status|state|scope|label|object|mode|use|system|(?:country|region|state|province|currency)(?:_code|_name)?|locale|time_?zone|provider|brand|algorithm|format|nil|xmlns|ttl|expires|expires_in|expiry)$/

/** These only wrap their content, which keeps the meaning that it would have without them. */
const WRAPPERS =
  /(?:(?:^|_)(?:data|info|details?|items?|results?|attributes|records?|list|nodes?|edges|body|payload|content|row|before|after|to|check))+$/

const LONGEST_NAME = 80

/** `shippingAddress`, `Shipping-Address` and `shipping address` are all `shipping_address`. */
export const wordsOf = (name: string): string =>
  name
    .slice(-LONGEST_NAME)
    .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, "_")
    .toLowerCase()
    .replace(/[^\p{L}\d]+/gu, "_")
    .replace(/^_|_$/g, "")

export const squeezed = (words: string): string => words.replaceAll("_", "")

/** Words that follow a head noun without changing it, as in `passwordHash` and `phoneHome`. */
const TRAILING: ReadonlySet<string> = new Set(
  `value val hash digest raw plain text string list encrypted base64 confirm confirmation again repeat old new current
  primary secondary alt home work billing shipping`.split(/\s+/),
)

/** `a {b,c}` gives `ab` and `ac`. */
const expand = (pattern: string): Array<string> => {
  const [group, choices] = /\{([^{}]*)\}/.exec(pattern) ?? []
  return group === undefined
    ? [pattern.replaceAll(" ", "")]
    : choices!.split(",").flatMap((choice) => expand(pattern.replace(group, choice)))
}

/** From each name to its row. Looking names up costs far less at start-up than compiling a pattern for each row. */
const ROWS = new Map(
  NAMES.flatMap(([patterns], row) =>
    patterns
      .split("|")
      .flatMap(expand)
      .map((name) => [name, row] as const),
  ).reverse(),
)
const GLUED = [...ROWS.keys()].filter((name) => name.startsWith("*")).map((name) => name.slice(1))

/** The first row that has an ending of `words`, in the singular or the plural, numbered or not. */
const rowOf = (words: ReadonlyArray<string>, owner: string): number => {
  const last = words.at(-1)!
  const unnumbered = last.replace(/\d{1,2}$/, "")
  const isTrailing = words.length > 1 && (unnumbered === "" || TRAILING.has(last))
  let row = isTrailing ? rowOf(words.slice(0, -1), owner) : NAMES.length
  const consider = (name: string): number => (row = Math.min(row, ROWS.get(name) ?? row))
  for (let name of new Set([last, unnumbered, unnumbered.replace(/s$/, ""), unnumbered.replace(/es$/, "")])) {
    consider(name)
    for (let at = words.length - 2; at >= 0; at--) consider((name = words[at] + name))
    consider(`=${name}`)
    consider((name = owner + name))
    for (const ending of GLUED) if (name.endsWith(ending)) consider(`*${ending}`)
  }
  return row
}

/** `owner` is the noun of the enclosing field, so that `card.number` reads like `cardNumber`. */
export const ruleOf = (words: string, owner = ""): Rule | undefined =>
  COUNTING.test(words) ? PLAIN : NAMES[rowOf(words.split("_"), owner)]?.[1]

export const isNeutral = (words: string): boolean => NEUTRAL.test(words)

/** The noun that a field gives to those inside it, in the singular. */
export const ownerOf = (words: string, outer: string): string => {
  const own = words.replace(WRAPPERS, "")
  return own === "" ? outer : own.slice(own.lastIndexOf("_") + 1).replace(/(?<=ss)es$|(?<!s)s$/, "")
}
