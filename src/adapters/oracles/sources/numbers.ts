export type Mark = "." | ","

/** Long enough for any amount, and short enough that arithmetic stays exact and quick. */
const LONGEST = 64

const pattern = (mark: string, group: string): RegExp =>
  new RegExp(
    `^(\\d*|[1-9]\\d{0,2}(?:(?:[${group} '\u2019]\\d{3})+|(?:${group}\\d{2})+${group}\\d{3}))(?:${mark}(\\d+))?(e[+-]?\\d{1,2})?$`,
    "i",
  )

const UNSIGNED: Readonly<Record<Mark, RegExp>> = { ".": pattern("\\.", ","), ",": pattern(",", "\\.") }
const PLAIN = /^-?\d{1,30}(?:\.\d{1,30})?$/
const NEGATIVE = /^(?:[-\u2212] ?(.+)|(.+)[-\u2212]|\((.+)\))$/

/** A number as people write it, in plain digits; none if it is no number under that decimal mark. */
export const readNumber = (cell: string, mark: Mark): string | undefined => {
  if (mark === "." && PLAIN.test(cell)) return cell
  if (cell.length > LONGEST) return undefined
  const text = cell.normalize("NFKC").replace(/ ?\p{Sc} ?/u, "")
  const negative = NEGATIVE.exec(text)
  const parts = UNSIGNED[mark].exec(negative ? (negative[1] ?? negative[2] ?? negative[3]!) : text.replace(/^\+/, ""))
  if (parts === null) return undefined
  const [, whole = "", fraction, exponent = ""] = parts
  if (whole === "" && fraction === undefined) return undefined
  return `${negative ? "-" : ""}${whole.replace(/\D/g, "") || "0"}${fraction === undefined ? "" : `.${fraction}`}${exponent}`
}

/** The decimal mark that a number can only be read with: `19.99` and `1.234,50` show one, `1,234` and `12` do not. */
export const markShownBy = (cell: string): Mark | undefined => {
  const point = readNumber(cell, ".") !== undefined
  return point === (readNumber(cell, ",") !== undefined) ? undefined : point ? "." : ","
}
