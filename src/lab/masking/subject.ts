import { parsePhoneNumberFromString } from "libphonenumber-js/min"
import { scalarEnd } from "../../kernel/value/json-tape.ts"
import type { MaskKey } from "./key.ts"
import { makeMint } from "./tokens.ts"

const MOST_WORDS = 8

/** The text in capitals, and with each choice of its words capitalized. */
const casesOf = (text: string): Array<string> => {
  const words = text.toLowerCase().split(/(?<!\p{L})(?=\p{L})/u)
  const cases = words.reduce(
    (heads, word, at) => {
      const capitalized = word.replace(/^\p{L}/u, (letter) => letter.toUpperCase())
      return heads.flatMap((head) => (at < MOST_WORDS ? [head + word, head + capitalized] : [head + word]))
    },
    [""],
  )
  return [text, text.toUpperCase(), ...cases]
}

/** Each way to cut digits into at most `most` groups. Only the first may be a single digit. */
const groupings = (digits: string, most: number, shortest = 1): Array<Array<string>> => {
  const all = [[digits]]
  for (let cut = shortest; most > 1 && cut <= digits.length - 2; cut++) {
    for (const rest of groupings(digits.slice(cut), most - 1, 2)) all.push([digits.slice(0, cut), ...rest])
  }
  return all
}

const groupedSpellings = (digits: string): Array<string> =>
  groupings(digits, 5).flatMap(([first, ...rest]) =>
    [" ", "-", "."].flatMap((mark) =>
      [`${first}${mark}`, `${first} `, `(${first}) `, `(${first})`].map((head) =>
        (head + rest.join(mark)).replace(/\D$/, ""),
      ),
    ),
  )

/** A phone number with and without its country code, however it is grouped. Without a `+` it is read as North American. */
const phoneSpellings = (typed: string, compact: string): Array<string> => {
  if (!/^\+?\d{9,15}$/.test(compact) || (compact[0] !== "+" && compact.length > 12)) return []
  const phone = parsePhoneNumberFromString(typed, "US")
  if (!phone?.isPossible()) return groupedSpellings(compact)
  const { countryCallingCode: code, nationalNumber } = phone
  const prefixes = [
    "",
    code,
    `${code}-`,
    `+${code}`,
    `+${code} `,
    `+${code}-`,
    `+${code} (0)`,
    `00${code}`,
    `00${code} `,
  ]
  return [
    ...groupedSpellings(nationalNumber).flatMap((grouped) => prefixes.map((prefix) => prefix + grouped)),
    ...(code === "1" ? [] : groupedSpellings(`0${nationalNumber}`)),
  ]
}

/** A token is of one exact text, so a value has one for each way in which services commonly write it. */
export const subjectTokens = (key: MaskKey, subject: string): Array<string> => {
  const typed = subject.trim()
  const compact = typed.replace(/[\s().-]/g, "")
  const groups = compact.match(/.{1,4}/g) ?? []
  const isNumbered = /^(?:\+|[A-Za-z]{2})?\d[\dA-Za-z]{5,}$/.test(compact)
  const written = [typed, ...(isNumbered ? [compact, groups.join(" "), groups.join("-")] : [])]
    .flatMap(casesOf)
    .flatMap((text) => [
      text.normalize("NFC"),
      text.normalize("NFD"),
      new URLSearchParams({ "": text }).toString().slice(1),
    ])
  const spellings = [...new Set([...written, ...phoneSpellings(typed, compact)])]
  const mint = makeMint(key)
  const numbers = spellings.filter((text) => /^-?\d/.test(text) && scalarEnd(text, 0) === text.length)
  return [...new Set([...spellings.map(mint.text), ...numbers.map(mint.number)])]
}
