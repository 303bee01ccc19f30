// Recorded text stays text wherever it is shown.

const NAMED: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" }

/** Controls, formatting marks, lone surrogates, and every space or blank other than U+0020. */
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]|(?! )\p{Zs}/gu

export const escapeUnits = (text: string): string =>
  text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)

/** One line in which every invisible character is an escape. Safe for a terminal, and JSON text stays JSON. */
export const visible = (text: string): string => text.replace(INVISIBLE, (found) => NAMED[found] ?? escapeUnits(found))

/** One word of a POSIX shell command. */
export const shellWord = (text: string): string => {
  if (/^[\w@%+=:,./-]+$/.test(text)) return text
  return text.includes("'") && !/["$`\\!]/.test(text) ? `"${text}"` : `'${text.replaceAll("'", `'\\''`)}'`
}

/** With thousands separators, the same in every locale. */
export const count = (number: number): string => String(number).replace(/\B(?=(\d{3})+$)/g, ",")

export const plural = (number: number, noun: string): string => `${count(number)} ${noun}${number === 1 ? "" : "s"}`

/** Orders text by code unit, the same in every locale. */
export const byCodeUnit = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0)

/** The first offset from `from` at which `a` differs from `b` moved by `shift`, or at which either ends. */
export const firstMismatch = (a: string, b: string, from = 0, shift = 0): number => {
  const limit = Math.min(a.length, b.length - shift)
  let at = from
  // Comparing slices is a memcmp, ten times as fast as comparing characters.
  for (let span = 512; span >= 32; span >>= 2) {
    while (at + span <= limit && a.slice(at, at + span) === b.slice(at + shift, at + shift + span)) at += span
  }
  while (at < limit && a.charCodeAt(at) === b.charCodeAt(at + shift)) at++
  return at
}

/** A copy to keep for long: a slice of a body would keep the whole body in memory. */
export const detached = (text: string): string => ` ${text}`.slice(1)
