import { scalarEnd } from "../../kernel/value/json-tape.ts"
import type { MaskKey } from "./key.ts"
import { makeMint } from "./tokens.ts"

const capitalized = (text: string): string =>
  text.toLowerCase().replace(/(?<!\p{L})\p{L}/gu, (letter) => letter.toUpperCase())

/** A token is of one exact text, so a value has one for each way in which services commonly write it. */
export const subjectTokens = (key: MaskKey, subject: string): Array<string> => {
  const typed = subject.trim()
  const compact = typed.replace(/[\s().-]/g, "")
  const groups = compact.match(/.{1,4}/g) ?? []
  const isNumbered = /^(?:\+|[A-Za-z]{2})?\d[\dA-Za-z]{5,}$/.test(compact)
  const spellings = [typed, ...(isNumbered ? [compact, groups.join(" "), groups.join("-")] : [])]
    .flatMap((text) => [text, text.toLowerCase(), text.toUpperCase(), capitalized(text)])
    .flatMap((text) => [
      text.normalize("NFC"),
      text.normalize("NFD"),
      new URLSearchParams({ "": text }).toString().slice(1),
    ])
  const mint = makeMint(key)
  const numbers = spellings.filter((text) => /^-?\d/.test(text) && scalarEnd(text, 0) === text.length)
  return [...new Set([...spellings.map(mint.text), ...numbers.map(mint.number)])]
}
