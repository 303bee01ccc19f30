import { holdsToken } from "../../../kernel/model/token.ts"

/** What a field's name says about its value. */
export interface Rule {
  /** `plain` marks amounts, ids and their like, whose digits are never taken for a card, a phone or an address. */
  readonly kind: string
  readonly doubtful?: true
  /** The name alone is not enough: the value must look like this too. */
  readonly only?: RegExp
  /** Part of the value stays readable. */
  readonly syntax?: "authorization" | "cookie" | "set-cookie"
  /** Nothing inside the field stays readable, not even an id or a type. */
  readonly total?: true
}

export const PLAIN: Rule = { kind: "plain" }

/** Long enough, and irregular enough, to be a credential rather than a word or a date. */
export const OPAQUE_VALUE = /^(?!\d{4}-\d\d-\d\d)(?:(?=\D*\d)\S{12}\S*|[\w+/=-]{20}[\w+/=-]*)$/
export const INSTANT = /^(?:\d{4}-\d\d-\d\d[T ]\d\d:|1\d{9}(?:\d{3}){0,3}(?:\.\d+)?$)/
const CARD_DIGITS = /^(?:\d[ -]?){12,19}$/
const FULL_NAME = /^\p{Lu}[\p{L}'’.-]{0,40}(?: \p{L}[\p{L}'’.-]{0,40}){0,3} \p{Lu}[\p{Ll}'’-]{1,40}$/u

const PARTIES =
  "customer|person|patient|employee|recipient|passenger|guest|buyer|payer|payee|beneficiary|holder|applicant|subscriber|student|driver"
export const PERSONS = `${PARTIES}|user|member|contact|owner|author|sender|profile|people|me`

// A space stands for an optional word break. A name matches by its end, which is its head noun: `userEmail` is an
// email, and `emailVerifiedAt` is not. The first row that matches decides.
const TABLE: ReadonlyArray<readonly [string, Rule]> = [
  ["(?:page|next|prev|previous|continuation|pagination|cursor|sync|resume|scroll|idempotency) token", PLAIN],
  ["authorization|auth header", { kind: "credential", syntax: "authorization" }],
  ["set cookie", { kind: "cookie", syntax: "set-cookie", total: true }],
  ["cookie", { kind: "cookie", syntax: "cookie", total: true }],
  ["\\w*(?:csrf|xsrf)(?: \\w*token)?|authenticity token|verification token|wpnonce|view state", { kind: "csrf" }],
  ["\\w*(?:password|passwd|passphrase|passcode)|pwd|^pass|user pass|pin(?: code)?|otp|totp", { kind: "password" }],
  ["(?:security|secret) answer|(?:otp|mfa|2fa|recovery|backup|verification|reset) code", { kind: "password" }],
  ["tokens", { kind: "credential", only: OPAQUE_VALUE }],
  [
    "\\w*(?:token|secret)|jwt|credential|\\w*(?:session id|sessid)|auth(?:orization)? code|code verifier|client assertion|saml response",
    { kind: "credential" },
  ],
  [
    "(?:\\w*api|secret|private|access|auth|app|client|consumer|license|signing|encryption|session|subscription|master) key(?: id)?",
    { kind: "credential" },
  ],
  [
    `auth|bearer|session|sid|signature|sig|reset|token id|query code|(?:query|${PERSONS}) key`,
    { kind: "credential", only: OPAQUE_VALUE, doubtful: true },
  ],
  ["(?:\\w*card|cc|account) holder(?: name)?|name on card|card name", { kind: "name" }],
  [
    "(?:\\w*card|cc) (?:number|num|no|nr|code|exp|expiry|expiration)(?: date| month| year)?|pan|primary account number",
    { kind: "card" },
  ],
  ["cvv|cvc|csc|cvn|security code|exp(?:iry)? (?:month|year)", { kind: "card" }],
  ["\\w*card|cc|payment number", { kind: "card", only: CARD_DIGITS }],
  ["\\w*iban|bban|(?:account|acct|routing) (?:number|num|no)|sort code", { kind: "bank-account" }],
  ["\\w*e mail(?: address| addr)?|mail(?: address)?", { kind: "email" }],
  [
    "(?:tele|cell|mobile|home|work)? phone(?: number| num| no)?|(?:mobile|tel|fax)(?: number| no)?|(?:cell|contact) number|msisdn",
    { kind: "phone" },
  ],
  ["(?:client|remote)? ip(?: ?v[46])?(?: address| addr)?|remote addr(?:ess)?|forwarded for", { kind: "ip" }],
  [
    "device (?:id|uuid|identifier|serial|data)|fingerprint|imei|imsi|idfa|idfv|gaid|udid|(?:advertising|android|visitor|hardware) id|mac addr(?:ess)?",
    { kind: "device" },
  ],
  ["(?:fraud|risk)(?:_[a-z]+)? (?:id|ref|reference)|blackbox", { kind: "fraud-id" }],
  ["dob|birth(?: date| day| year| place)?|born(?: on| at)?", { kind: "birth-date" }],
  [
    "ssn|social security(?: number| no)?|(?:tax|national) (?:id|number)|passport(?: number| no)?|drivers? licen[cs]e(?: number| no)?",
    { kind: "national-id" },
  ],
  [
    "\\w*address(?: line)?|addr|street(?: name| number)?|house (?:number|no)|post(?:al)? code|zip(?: code)?|po box|(?:address|billing|shipping|delivery|home) (?:city|town)",
    { kind: "address" },
  ],
  ["line [123]", { kind: "address", doubtful: true }],
  ["(?:first|last|middle|given|family|maiden|full|legal|sur|fore|nick|real) name|fname|lname", { kind: "name" }],
  [`(?:${PERSONS}|billing|shipping)(?: display)? name|screen name|^login`, { kind: "name", doubtful: true }],
  [PARTIES, { kind: "name", only: FULL_NAME, doubtful: true }],
  [
    "(?<!(?:card|pan|cc)_)id|uuid|guid|sku|ean|gtin|upc|isbn|barcode|serial|seq|sequence|cursor|offset|nonce|etag|hash|checksum|seed|version|revision|build|user agent|traceparent",
    PLAIN,
  ],
  [
    "(?:order|invoice|tracking|shipment|ticket|receipt|serial|transaction|booking|confirmation)(?: number| num| no| nr| ref| code)?",
    PLAIN,
  ],
  ["amount|total|subtotal|price|cost|fee|tax|balance|cents|sum|rate|count|quantity|qty|size|length|score", PLAIN],
  ["at|on|date|time|timestamp|ts|epoch|ms|millis|micros|nanos|seconds|duration|created|updated|modified", PLAIN],
]

const TAIL = String.raw`(?:e?s)?(?:_?\d{1,2})?(?:_(?:value|val|hash|digest|raw|plain|text|string|list|confirm|confirmation|encrypted|base64))*$`

const RULES = TABLE.map(([source, rule]) => ({
  pattern: new RegExp(`(?:^|_)(?:${source.replace(/ \??/g, "_?")})${TAIL}`),
  rule,
}))

/** `totalEmails` and `maxTokens` count. */
const COUNTING = /^(?:num|number_of|total|max|min|count)_/

/** What stays readable inside an address, a token or another sensitive object. */
const NEUTRAL =
  /(?:^|_)(?:type|kind|status|state|scope|label|country|country_code|region|province|currency|locale|timezone|provider|brand|algorithm|format|nil|xmlns|ttl|expires|expires_in|expiry)$/

/** These only wrap their content, which keeps the meaning that it would have without them. */
const WRAPPERS =
  /(?:(?:^|_)(?:data|info|details?|items?|results?|attributes|records?|list|nodes?|edges|body|payload|content|row|before|after))+$/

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

/** Whether a rule covers a value. Mere suspicion leaves a point in time readable, for a `timestamp` rule to check. */
export const applies = ({ only, doubtful, kind }: Rule, value: string): boolean =>
  (only === undefined || (only.test(value) && !holdsToken(value))) &&
  !(doubtful && kind !== "birth-date" && kind !== "phone" && INSTANT.test(value))

const lookUp = (words: string): Rule | undefined => RULES.find(({ pattern }) => pattern.test(words))?.rule

/** `owner` is the noun of the enclosing field, so that `card.number` reads like `cardNumber`. */
export const ruleOf = (words: string, owner = ""): Rule | undefined => {
  if (COUNTING.test(words)) return PLAIN
  return (owner === "" ? undefined : lookUp(`${owner}_${words}`)) ?? lookUp(words)
}

export const isNeutral = (words: string): boolean => NEUTRAL.test(words)

/** The noun that a field gives to those inside it, in the singular. */
export const ownerOf = (words: string, outer: string): string => {
  const own = words.replace(WRAPPERS, "")
  return own === "" ? outer : own.slice(own.lastIndexOf("_") + 1).replace(/(?<=ss)es$|(?<!s)s$/, "")
}
