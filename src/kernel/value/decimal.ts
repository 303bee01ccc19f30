const PARTS = /^(-?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/

/** One spelling for each exact number: significant digits and a power of ten. `text` is a JSON number. */
export const canonicalNumber = (text: string): string => {
  const [, sign, whole = "", fraction = "", exponent = "0"] = PARTS.exec(text)!
  const digits = whole + fraction
  let first = 0
  let last = digits.length
  while (first < last && digits[first] === "0") first++
  while (last > first && digits[last - 1] === "0") last--
  if (first === last) return "0"
  return `${sign}${digits.slice(first, last)}e${BigInt(exponent) + BigInt(whole.length - last)}`
}
