import { isValidPhoneNumber } from "libphonenumber-js/min"
import creditCard from "validator/lib/isCreditCard.js"
import email from "validator/lib/isEmail.js"
import iban from "validator/lib/isIBAN.js"
import ip from "validator/lib/isIP.js"
import luhn from "validator/lib/isLuhnNumber.js"

type Check = (text: string) => boolean

/** The package is CommonJS, and loaders disagree on whether its default export is the function or the module. */
const checkOf = (loaded: unknown): Check => (loaded as { default?: Check }).default ?? (loaded as Check)

const isCreditCard = checkOf(creditCard)
const isEmail = checkOf(email)
const isIban = checkOf(iban)
const isIp = checkOf(ip)
const isLuhn = checkOf(luhn)

/**
 * Knows a sensitive value by its shape. Each pattern either bounds its repeats or can start only once in a run of its
 * characters, so that none is slower than linear. `x{8}x*` stands for `x{8,}`, whose every step the engine would remember.
 */
export interface Detector {
  readonly kind: string
  /** A cheap sign of a match. None starts on a small letter, so that a search for all of them skips most text. */
  readonly sign: RegExp
  /** The value is the match, after whatever its first group took from behind it. */
  readonly pattern: RegExp
  /** How many characters of the value pass; 0 if none do. */
  readonly accept?: (value: string) => number
  readonly doubtful?: Check
  /** Digits alone, which an id or an amount can resemble. */
  readonly numeric?: true
}

const whole =
  (check: Check) =>
  (value: string): number =>
    check(value) ? value.length : 0

/** The longest run of whole groups that passes, since a word or a number may follow after a space. */
const groups =
  (check: Check, shortest: number) =>
  (value: string): number => {
    for (let end = value.length; end >= shortest; end = value.lastIndexOf(" ", end - 1)) {
      if (check(value.slice(0, end))) return end
    }
    return 0
  }

/** The ranges of Mir, Maestro, RuPay and Discover that the validator lacks. */
const MORE_ISSUERS = /^(?:220[0-4]|50(?:18|20|38)|5893|60|6304|64[4-9]|6759|676[1-3])/

const isCard = (digits: string): boolean =>
  (digits.length === 16 || digits[0] === "3") && (MORE_ISSUERS.test(digits) ? isLuhn : isCreditCard)(digits)

/** An image for dense screens, or a git remote. */
const NO_MAILBOX = /@\d+(?:\.\d+)?x\.\w+$|^git@/

/** Loopback and network addresses are nobody's, and a few small numbers are far more often a version. */
const isPersonalIpv4 = (value: string): boolean =>
  isIp(value) && !/^(?:0|127|255)\.|\.0$|^\d(?:\.[12]?\d){3}$/.test(value)

const isPhone = (value: string): boolean => !/^\+\d+\.\d+$/.test(value) && isValidPhoneNumber(value, "US")

const STREETS =
  "Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Boulevard|Blvd|Court|Place|Terrace|Crescent|Close|Way|Square|Parkway|Highway"

export const DETECTORS: ReadonlyArray<Detector> = [
  {
    kind: "email",
    sign: /@/,
    pattern:
      /@(?<=([\p{L}\p{N}_][\p{L}\p{M}\p{N}_.+'-]{0,63})@)(?:[\p{L}\p{N}][\p{L}\p{N}-]{0,62}\.){1,8}(?:xn--[a-z\d]{2,59}|\p{L}{2,24})/gu,
    accept: whole((value) => !NO_MAILBOX.test(value)),
    doubtful: (value) => !isEmail(value),
  },
  {
    // Written without breaks, 13 digits are mostly a barcode and 17 or more a generated id.
    kind: "card",
    sign: /\d{14}/,
    pattern: /(?<![A-Za-z\d]|\d\.|[\da-f]{8}-)[2-6]\d{13,15}(?![A-Za-z\d]|\.\d)/g,
    accept: whole(isCard),
    numeric: true,
  },
  {
    kind: "card",
    sign: /\d{4}[ .\xa0-]\d{4}/,
    pattern:
      /(?<![A-Za-z\d]|[\da-f]{4}-)(?:[2-6]\d{3}(?:(?:-\d{4}){3}|(?:[.\xa0]\d{4}){3}|(?: \d{4}){3}(?: \d{3})?)|3\d{3}[ -]\d{6}[ -]\d{4,5})(?![A-Za-z\d]|-[\da-f]{4})/g,
    accept: groups((value) => isLuhn(value.replace(/\D/g, "")), 16),
    numeric: true,
  },
  {
    kind: "bank-account",
    sign: /\d\d(?<=(?<![A-Za-z\d])[A-Za-z]{2}\d\d)(?: \w{4} |\w{11})/,
    pattern:
      /(?<![A-Za-z\d])[A-Za-z]{2}\d\d(?:[A-Za-z\d]{11,30}|(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3})?)(?![A-Za-z\d])/g,
    accept: groups(isIban, 15),
  },
  {
    kind: "phone",
    sign: /\+\d[\d ().-]{7}|\d{3}[) .-] ?\d{3}[.-]\d{4}/,
    pattern:
      /(?<![\w+/=.-])(?:\+[1-9](?:[ .-]?\(?\d\)?){6,14}|(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4})(?![\w/]|[.-]\w)/g,
    accept: groups(isPhone, 8),
    numeric: true,
  },
  {
    kind: "national-id",
    sign: /\d{3}-\d\d-\d{4}/,
    pattern: /(?<![\w-])(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![\w-])/g,
    doubtful: () => true,
    numeric: true,
  },
  {
    kind: "ip",
    sign: /\d\.\d{1,3}\.\d{1,3}\.\d/,
    pattern: /(?<![\w.]|[a-z][/-]|(?:version|build|release)\W{1,3})\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d|-[a-z])/gi,
    accept: whole(isPersonalIpv4),
    numeric: true,
  },
  {
    kind: "ip",
    sign: /:(?<=[\da-fA-F]{4}:)[\da-fA-F]{0,4}:/,
    pattern: /(?<!\w|[\da-f:]:)[23f][\da-f]{3}(?::[\da-f]{0,4}){2,7}(?<!:)(?![\w:])/gi,
    accept: whole(isIp),
  },
  {
    kind: "credential",
    sign: /J(?<=eyJ)/,
    pattern: /(?<![A-Za-z\d_-])eyJ[\w-]{8}[\w-]*\.[\w-]*\.[\w-]*(?:\.[\w-]{8}[\w-]*\.[\w-]{8}[\w-]*)?/g,
  },
  {
    kind: "credential",
    sign: /[_.-](?<=k_|sec_|gh._|pat.|npm_|sk-|xox.-|ya29\.|SG\.)|A(?:[KS]IA|Iza)/,
    pattern:
      /(?<![\w-])(?:(?:[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-)[\w-]{10}[\w-]*|(?:sk-|AIza|npm_)[\w-]{32}[\w-]*|(?:ya29|SG)\.[\w.-]{32}[\w.-]*|A[KS]IA[A-Z\d]{16}\b)/g,
  },
  {
    kind: "credential",
    sign: / (?<=earer )/,
    pattern: /(?<=\b[Bb]earer )(?=[A-Za-z_-]{0,19}\d|[\w-]{20})[\w~+/-][\w.~+/-]{6}[\w.~+/-]*[\w~+/-]=*/g,
  },
  {
    kind: "credential",
    sign: / (?<=Basic )/,
    pattern: /(?<=\bBasic )[A-Za-z\d+/]{8}[A-Za-z\d+/]*={0,2}/g,
    accept: whole((value) => /^[!-~]+:[ -~]+$/.test(Buffer.from(value, "base64").toString("latin1"))),
  },
  {
    kind: "password",
    sign: /\$(?:2[aby]|argon2)/,
    pattern: /\$(?:2[aby]\$\d\d\$[./A-Za-z\d]{53}|argon2(?:id?|d)\$[\w$=,+/]{20,200})/g,
  },
  {
    kind: "credential",
    sign: /PRIVATE KEY/,
    pattern: /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[A-Za-z\d+/=\s]+(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?/g,
  },
  {
    // The display name of a mailbox.
    kind: "name",
    sign: / </,
    pattern: /(?<!\p{L})\p{Lu}[\p{L}'.-]{0,30}(?: \p{Lu}[\p{L}'.-]{0,30}){0,3}(?="? <[^\s<>@]{1,64}@)/gu,
    doubtful: () => true,
  },
  {
    kind: "address",
    sign: /\d[A-Za-z]? [A-Z]/,
    pattern: new RegExp(
      String.raw`(?<![\w.,:-])\d{1,5}[A-Za-z]? (?:[A-Z][\p{L}'.-]{0,24} ){1,4}(?:${STREETS})\b`,
      "gu",
    ),
    doubtful: () => true,
  },
]
