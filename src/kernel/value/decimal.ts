const PARTS = /^(-?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/

/** Past this many digits, exact arithmetic would cost more than any real amount warrants. */
const MOST_DIGITS = 10_000

export const isDecimal = (text: string): boolean => PARTS.test(text)

const split = (text: string): readonly [digits: string, exponent: bigint] => {
  const [, sign, whole = "", fraction = "", exponent = "0"] = PARTS.exec(text)!
  const digits = whole + fraction
  let first = 0
  let last = digits.length
  while (first < last && digits[first] === "0") first++
  while (last > first && digits[last - 1] === "0") last--
  return first === last ? ["0", 0n] : [sign + digits.slice(first, last), BigInt(exponent) + BigInt(whole.length - last)]
}

/** One spelling for each exact number: significant digits and a power of ten. `text` is a decimal. */
export const canonicalNumber = (text: string): string => {
  const [digits, exponent] = split(text)
  return digits === "0" ? digits : `${digits}e${exponent}`
}

/** Whether two decimals are one number. Those whose doubles differ cannot be, which settles nearly every case. */
export const isSameNumber = (a: string, b: string): boolean =>
  a === b || (Number(a) === Number(b) && canonicalNumber(a) === canonicalNumber(b))

/** Whether two decimals are at most `margin` apart, exactly. */
export const isWithin = (a: string, b: string, margin: string): boolean => {
  const parts = [split(a), split(b), split(margin)]
  const least = parts.reduce((low, [, exponent]) => (exponent < low ? exponent : low), 0n)
  if (parts.some(([digits, exponent]) => BigInt(digits.length) + exponent - least > MOST_DIGITS)) return false
  const [x, y, most] = parts.map(([digits, exponent]) => BigInt(digits) * 10n ** (exponent - least)) as [
    bigint,
    bigint,
    bigint,
  ]
  return (x > y ? x - y : y - x) <= most
}
