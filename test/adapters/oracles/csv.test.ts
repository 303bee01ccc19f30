import { expect, test } from "vitest"
import { check, csvFile, event, listed } from "../../support/oracles.ts"

const feed = listed(event(1, { amount: "1234.5" }), event(2, { type: "REFUND", amount: "19.99" }))
const settle = (content: string | Buffer, more = {}) =>
  check({ kind: "settlement", feed, source: csvFile(content, more) })
const withAmounts = (first: string, second: string) =>
  `reference;amount;currency\nch-1;${first};EUR\nch-2;${second};EUR\n`
const PLAIN = "reference,amount,currency\nch-1,1234.50,EUR\nch-2,-19.99,EUR\n"

test.each<[string, string | Buffer, object?]>([
  ["a plain file", PLAIN],
  ["a byte-order mark and mixed line ends", `\ufeff${PLAIN.replace("\n", "\r\n").replace("EUR\n", "EUR\r")}`],
  ["UTF-16 with tabs", Buffer.from(`\ufeff${PLAIN.replaceAll(",", "\t")}`, "utf16le")],
  ["a title, empty rows and a total", `sep=,\nPayouts "March"\n\n${PLAIN},,\n  \nTotal,1214.51,\n`],
  [
    "other names, order and spacing",
    'Currency , Note, " AMOUNT ",Reference,\neur, "a,\nb",1234.5,ch-1,\nEUR,,-19.99, ch-2,',
  ],
  ["mapped columns", PLAIN.replace("amount", "Gross (net of tax)"), { columns: { amount: "gross (net of tax)" } }],
  [
    "only some rows",
    "kind,reference,amount,currency\nPayout,,n/a,\nSale,ch-1,1234.5,EUR\nREFUNDED,ch-2,-19.99,EUR",
    { only: { Kind: ["sale", "refunded"] } },
  ],
  ["thousands commas and brackets", withAmounts("1,234.50", "(19.99)")],
  ["decimal commas and a closing minus", withAmounts("1.234,5", "19,99-")],
  ["no-break spaces and currency signs", withAmounts("1\u00a0234,50 €", "−19,99 €")],
  ["exponents", withAmounts("1.2345E+03", "-1.999e1")],
  ["cents", withAmounts("123450", "-1999"), { minorUnits: true }],
  ["a doubtful number that a later one settles", withAmounts("123,450", "-1999.0"), { minorUnits: true }],
  ["a declared mark", withAmounts("123.450", "-1.999"), { minorUnits: true, decimal: "," }],
])("reads %s", async (_, content, more) => {
  const { unavailable, posted, gaps } = await settle(content, more)
  expect({ unavailable, posted, gaps }).toEqual({ unavailable: undefined, posted: 2, gaps: 0 })
})

test.each<[string | Buffer, RegExp, object?]>([
  [withAmounts("12", "1,234"), /line 3: "1,234" could have .* Set `decimal`/],
  [withAmounts("12.50", "12,50"), /line 3, amount: write "12,50" as a number/],
  [withAmounts("1.5", "n/a"), /line 3, amount: write its value as a number/],
  [withAmounts("1.5", "1e999999999"), /line 3, amount/],
  [withAmounts("1.5", ""), /line 3 has no amount/],
  ['reference,amount,currency\n"two\nlines",1,EUR\nch-2,1,euros\n', /line 4, currency/],
  ["currency,reference,amount\nEUR,ch-1,1,234.50\n", /line 2 has more cells than the header/],
  ['reference,amount,currency\nch-1,"1,EUR\n', /quotation mark/],
  ["reference;gross;currency\nch-1;1;EUR\n", /no column amount.*columns: \{ amount/],
  ["reference,amount,Amount,currency\nch-1,1,2,EUR\n", /two columns named amount/],
  [withAmounts("1", "x"), /line 3, amount/, { only: { reference: ["ch-2"] } }],
  [PLAIN, /no column kind/, { columns: { type: "kind" } }],
  [PLAIN, /maps ammount, which is none of/, { columns: { ammount: "amount" } }],
  [PLAIN, /more than 1 rows/, { maxRows: 1 }],
  ["reference,amount,currency\n", /has no rows/],
  ["", /is empty/],
  [PLAIN, /ENOENT/, { csv: "nowhere.csv" }],
])("refuses %j", async (content, message, more) => {
  expect(await settle(content, more)).toMatchObject({ posted: 0, gaps: 0, unavailable: expect.stringMatching(message) })
})

const withTerms = (from: string, to = "") =>
  check({
    kind: "contract",
    feed: listed(...[1, 2, 13, 14].map((day) => event(day, { fee: "1.00" }))),
    source: csvFile(`merchant id;currency;percent;valid from;valid to\nm;EUR;10;${from};${to}\n`),
  })

test.each([
  ["2027/1/2", "2027.01.13"],
  ["02.01.2027", "13.1.2027 13:00"],
  ["02/01/2027", "13/01/2027"],
  ["1/2/2027 9:30", "1/13/2027"],
  ["2 January 2027", "Jan 13, 2027"],
  ["02-Jan-2027", "2027-01-13T13:00+01"],
])("reads the dates %s and %s", async (from, to) => {
  expect(await withTerms(from, to)).toMatchObject({ posted: 2, unverifiable: 2 })
})

test.each(["01/02/2027", "2027-02-30", "2 Foo 2027", "46400"])("refuses the date %s", async (date) => {
  expect((await withTerms(date)).unavailable).toMatch(/line 2, validFrom: .* ISO 8601/)
})
