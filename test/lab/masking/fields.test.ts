import { gzipSync } from "node:zlib"
import { describe, expect, it } from "vitest"
import { maskingWith, numbered, record } from "../../support/masking.ts"

const masked = (body: unknown, path?: string) => numbered(record({ body }, { path }).text)
const kindsOf = (body: unknown) => record({ body }).masks.map(({ kind }) => kind)

describe("a field's name", () => {
  const named = {
    password: "password user_password newPassword passwd PASSWORD_CONFIRMATION pin otp securityAnswer",
    credential: "access_token refreshToken X-Api-Key apikey client_secret JSESSIONID sessionId awsAccessKeyId jwt",
    csrf: "_csrf csrfmiddlewaretoken X-XSRF-TOKEN authenticity_token __RequestVerificationToken",
    card: "cardNumber creditcardnumber cc_num pan cvv cvc2 exp_month GWcvv2 cvvNumber cardVerificationValue cryptogram",
    "bank-account": "iban debtorIBAN accountNumber routing_number",
    email: "email e-mail contactEmails emailAddress",
    phone: "phone phoneHome phoneNumber mobile telephone msisdn",
    ip: "ip clientIp ip_address ipv6 X-Forwarded-For REMOTE_ADDR",
    device: "deviceId device_fingerprint imei idfa macAddress",
    "fraud-id": "fraudId risk_assessment_id blackbox",
    "birth-date": "dob dateOfBirth birthdate birthday born_on",
    "national-id": "ssn taxId passportNumber",
    address: "address shipping_address addressLine2 street postcode zipCode billingCity line1 GWbillzip addrLn1 Straße",
    name: "firstName surname full_name cardholderName customerName username GWshipfname CardHoldersName Nachname prénom",
  }
  for (const [kind, names] of Object.entries(named)) {
    it(`marks a value as ${kind}`, () => {
      for (const name of names.split(" ")) expect([name, ...kindsOf({ [name]: "x" })]).toEqual([name, kind])
    })
  }

  it("leaves readable what only sounds sensitive", () => {
    const names = `name productName fileName hostname emailVerifiedAt emailCount token_type nextPageToken max_tokens
      passwordLength addressId phoneType headphones city country key code card session lastLogin shipping customer
      webAddress reviewer merchantKey hotel`
    const body = Object.fromEntries(names.split(/\s+/).map((name) => [name, "gold"]))
    expect(masked(body)).toBe(JSON.stringify(body))
  })

  it.each([
    { ach: { account: "9900001234" } },
    { GWbillphone: "555 0100" },
    { reviewer: "Ines McDonald" },
    { merchantKey: "7Hq2mXw9LbV4cR8s" },
    { billing: { city: "Oslo" } },
    { telecom: [{ system: "phone", value: "(03) 5555 0100" }] },
    { op: "replace", path: "/lastName", value: "Varga" },
    { loc: ["body", "password"], input: "x" },
    { field: "dob", rejectedValue: "1984" },
    { city: "Oslo", street: null },
    { attachment: gzipSync("ines@mail.example").toString("base64") },
  ])("is enough together with the value's shape or place in %j", (body) => expect(kindsOf(body)).toHaveLength(1))

  it("may stand before a value in a path, or in an object's own text", () => {
    expect(numbered(record({}, { path: "/phone/4155550123/products/4155550124" }).request.path)).toBe(
      "/phone/<1>/products/4155550124",
    )
    expect(masked(["User(lastName=van Dam, id=7)"])).toBe('["User(lastName=<1>, id=7)"]')
  })

  it("is read together with the name around it", () => {
    expect(masked({ card: { number: "1", brand: "visa" }, device: { id: "2" }, order: { number: "3" } })).toBe(
      '{"card":{"number":"<1>","brand":"visa"},"device":{"id":"<2>"},"order":{"number":"3"}}',
    )
  })

  it("covers what a sensitive object holds, except its ids, kinds and times", () => {
    const address = { id: 7, type: "home", flat: "4b", geo: { lat: 59.9 }, country: "NO", seen: "2031-03-01T08:00:00Z" }
    expect(masked({ address })).toBe(
      '{"address":{"id":7,"type":"home","flat":"<1>","geo":{"lat":#2},"country":"NO","seen":"2031-03-01T08:00:00Z"}}',
    )
  })

  it("may stand in a sibling", () => {
    const attributes = [
      { value: "x", name: "password" },
      { name: "colour", value: "red" },
    ]
    expect(masked(attributes)).toBe('[{"value":"<1>","name":"password"},{"name":"colour","value":"red"}]')
  })
})

describe("a bare name", () => {
  it.each([
    ["under a person", { customer: { name: "Ines" } }, "/item"],
    ["beside personal data", { name: "Ines", phone: null }, "/item"],
    ["on a route about people", { data: [{ name: "Ines" }] }, "/api/users?page=2"],
    ["on a route about one person", { name: "Ines" }, "/customers/7"],
  ])("is masked, and reported as doubtful, %s", (_, body, path) => {
    const { text, masks } = record({ body }, { path })
    expect(text).not.toContain("Ines")
    expect(masks).toEqual([{ field: expect.stringMatching(/\.name$/), kind: "name", doubtful: true }])
  })

  it.each([{ order: { name: "#1001", email: null } }, { shop: { name: "Lamps", phone: null } }])(
    "stays readable where it is plainly a thing's: %j",
    (body) => expect(masked(body)).toBe(JSON.stringify(body)),
  )

  it("stays readable elsewhere", () => {
    expect(masked({ name: "Lamp", items: [{ name: "Bulb" }] }, "/users/7/orders")).toContain(
      '"Lamp","items":[{"name":"Bulb"',
    )
  })
})

describe("a value's shape", () => {
  it.each([
    ["email", "o'neil+news@mail.example"],
    ["email", "jürgen@bücher.example"],
    ["card", "4539148803436467"],
    ["card", "4539-1488-0343-6467"],
    ["card", "4539.1488.0343.6467"],
    ["password", `$2b$12$${"a".repeat(53)}`],
    ["card", "6759649826438453"],
    ["card", "3782 822463 10005"],
    ["bank-account", "DE75 5121 0800 1245 1261 99"],
    ["bank-account", "GB33BUKB20201555555555"],
    ["phone", "+49 30 901820"],
    ["phone", "(415) 555-0123"],
    ["ip", "203.0.113.9"],
    ["ip", "2001:db8::8a2e:370:7334"],
    ["national-id", "078-05-1120"],
    ["address", "48 Larch Hollow Road"],
    ["credential", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln"],
    ["credential", `sk_live_${"x".repeat(24)}`],
    ["credential", "-----BEGIN PRIVATE KEY-----\nbWFkZSB1cA==\n-----END PRIVATE KEY-----"],
    ["email", Buffer.from('{"after":"ines@mail.example"}').toString("base64")],
  ])("gives away %s in any text: %j", (kind, value) => {
    const body = { memo: `Use '${value}', 12 EUR`, x: value }
    expect(masked(body)).toBe(`{"memo":"Use '<1>', 12 EUR","x":"<1>"}`)
    expect(kindsOf(body)).toEqual([kind, kind])
  })

  it.each([
    "logo@2x.png",
    "left-pad@1.3.0",
    "git@code.example:shop/lamps.git",
    "4539148803436468",
    "127.0.0.1",
    "v10.20.30.40",
    "+1234.56",
    "Bearer tokens expire",
  ])("is not mistaken in %j", (x) => expect(masked({ x })).toBe(JSON.stringify({ x })))
})

describe("masking", () => {
  it("keeps each value's type", () => {
    const body = '{"pin":[1234,"1234",null,true,"",{},[]]}'
    expect(numbered(record({ type: "application/json", body }).text)).toBe('{"pin":[#1,"<2>",null,true,"",{},[]]}')
  })

  it("gives one token to every spelling of a number", () => {
    const body = '{"pin":[1.50,1.5,15e-1,1.51],"x":[4539148803436467,4.539148803436467e15,4539148803436467.0]}'
    expect(numbered(record({ type: "application/json", body }).text)).toBe('{"pin":[#1,#1,#1,#2],"x":[#3,#3,#3]}')
  })

  it("covers keys, and keeps them out of the manifest", () => {
    const { text, masks } = record({
      body: { "ines@mail.example": { pin: 1 }, tk_7Hq2mXw9: { pin: 2 }, token: "tk_7Hq2mXw9" },
    })
    expect(numbered(text)).toBe('{"<1>":{"pin":#2},"<3>":{"pin":#4},"token":"<3>"}')
    expect(JSON.stringify(masks)).not.toMatch(/ines|7Hq2/)
  })

  it("lists each field once, and gives the strictest retention class", () => {
    const { masks, retention } = record({ body: { rows: [{ "a.b": { email: "a" } }, { "a.b": { email: "b" } }] } })
    expect(masks).toEqual([{ field: "response.body.rows[*]['a.b'].email", kind: "email" }])
    expect(retention).toBe("PII")
    expect(record({ body: { email: "a", cvv: "1" } }).retention).toBe("PCI")
    expect(record({ body: { total: 1 } }).retention).toBe("non-sensitive")
  })
})

describe("an adapter's settings", () => {
  const body = [{ loyalty_no: { id: 1 }, owner: { ref: "a" }, ref: "b", support: { email: "help@shop.example" } }]
  const under = (settings: Parameters<typeof maskingWith>[0]) =>
    JSON.parse(numbered(maskingWith(settings).record({ body }, { path: "/users" }).text).replace(/#\d/, '"#"'))[0]

  it("add fields by name, with all that they hold", () => {
    expect(under({ fields: ["loyaltyNo"] }).loyalty_no).toEqual({ id: "#" })
  })

  it.each(["owner.ref", "response.body[*].owner.ref", "body.*.ref", "response..owner.ref"])(
    "add the field %s",
    (field) => {
      expect(under({ fields: [field] })).toMatchObject({ owner: { ref: "<1>" }, ref: "b" })
    },
  )

  it("exempt a field from every rule", () => {
    expect(under({ exempt: [{ field: "support", reason: "published" }] })).toEqual(body[0])
    expect(under({ exempt: [{ field: "request..email", reason: "published" }] }).support.email).toBe("<1>")
  })

  it("exempt one cookie", () => {
    const { record } = maskingWith({ exempt: [{ field: "cookies.lang", reason: "a preference" }] })
    expect(numbered(record({}, { headers: { Cookie: "lang=en; sid=1" } }).request.headers[0]![1])).toBe(
      "lang=en; sid=<1>",
    )
  })
})
