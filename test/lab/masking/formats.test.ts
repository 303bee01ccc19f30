import { describe, expect, it } from "vitest"
import { numbered, record } from "../../support/masking.ts"

const JSON_TYPE = "application/json"
const lines = (...all: string[]) => all.join("\n")

describe("only the secret changes", () => {
  it.each([
    [
      "JSON, however it is escaped",
      JSON_TYPE,
      String.raw`{ "pass\u0077ord" : "a\/b",  "pwd":"a/b", "memo":"\u00e9 ines\u0040mail.example\n", "n": 1.50 }`,
      String.raw`{ "pass\u0077ord" : "<1>",  "pwd":"<1>", "memo":"\u00e9 <2>\n", "n": 1.50 }`,
    ],
    [
      "JSON inside a string",
      JSON_TYPE,
      JSON.stringify({ payload: JSON.stringify({ password: 'a"b', pin: 7, qty: 2 }), pwd: 'a"b' }),
      String.raw`{"payload":"{\"password\":\"<1>\",\"pin\":#2,\"qty\":2}","pwd":"<1>"}`,
    ],
    [
      "a URL inside a value",
      JSON_TYPE,
      '{"next":"https://bob:pw@shop.example/u/a%40b.example?page=2&phone=555+12#access_token=t","tel":"555 12"}',
      '{"next":"https://<1>:<2>@shop.example/u/<3>?page=2&phone=<4>#access_token=<5>","tel":"<4>"}',
    ],
    ["JSON under a wrong type", "text/html", '{"password":"x","pin":1}', '{"password":"<1>","pin":#2}'],
    ["JSON under a form's type", "application/x-www-form-urlencoded", '{"password":"x"}', '{"password":"<1>"}'],
    [
      "JSON that is cut short",
      JSON_TYPE,
      '{"address":{"city":"Oslo","id":3},"qty":1,,"phones":["1","2',
      '{"address":{"city":"<1>","id":3},"qty":1,,"phones":["<2>","<3>',
    ],
    ["NDJSON", "application/x-ndjson", '{"pin":1}\r\n{"pin":\n{"qty":1}\n', '{"pin":#1}\r\n{"pin":\n{"qty":1}\n'],
    [
      "an event stream",
      "text/event-stream",
      lines("id: 1", 'data: {"password":', 'data: "x"}', "", ": for a@b.example", "data: a@b.example", ""),
      lines("id: 1", 'data: {"password":', 'data: "<1>"}', "", ": for <2>", "data: <2>", ""),
    ],
    [
      "a form",
      "application/x-www-form-urlencoded",
      "user%5Bpassword%5D=a+b&pwd=a%20b&pin=%FF&otp=%FE&qty=1&flag&user[name]=I",
      "user%5Bpassword%5D=<1>&pwd=<1>&pin=<2>&otp=<3>&qty=1&flag&user[name]=<4>",
    ],
    [
      "SOAP",
      "text/xml",
      `<s:Header><w:Password Type="text"> a&amp;b </w:Password></s:Header><c pwd='a&#38;b' id="4"/><!-- a@b.example -->`,
      `<s:Header><w:Password Type="text"> <1> </w:Password></s:Header><c pwd='<1>' id="4"/><!-- <2> -->`,
    ],
    [
      "CDATA",
      "application/xml",
      "<r><pwd>a<![CDATA[&amp;]]>b</pwd><pin><![CDATA[a&amp;b]]></pin><otp>a&amp;amp;b</otp></r>",
      "<r><pwd><1><![CDATA[]]></pwd><pin><![CDATA[<1>]]></pin><otp><1></otp></r>",
    ],
    [
      "XML that names its fields in attributes and siblings",
      "application/xml",
      '<r><e key="password">x</e><p><Name>phone</Name><Value>y</Value></p><e key="colour">red</e></r>',
      '<r><e key="password"><1></e><p><Name>phone</Name><Value><2></Value></p><e key="colour">red</e></r>',
    ],
    ["malformed XML", "text/xml", "<r><password>x</r><qty>1</qty><pin>2", "<r><password><1></r><qty>1</qty><pin><2>"],
    [
      "HTML",
      "text/html",
      `<meta content="a+b" name="csrf-token"><input type=hidden name=_csrf value='a&#43;b'><input name=q value=lamp>
       <p>a&commat;b.example</p><td class="wide phone">55</td><script>go({"user":{"name":"I"}}); apiKey = "k"</script>`,
      `<meta content="<1>" name="csrf-token"><input type=hidden name=_csrf value='<1>'><input name=q value=lamp>
       <p><2></p><td class="wide phone"><3></td><script>go({"user":{"name":"<4>"}}); apiKey = "<5>"</script>`,
    ],
    [
      "HTML that names its fields in captions and headings",
      "text/html",
      `<table><tr><th>Name<th><a>Phone</a><th>Total</tr><tr><td>I<td><i>55</i><td>9</table><dt>Born</dt><dd>1980</dd>
       <p><b>Fax:</b> 56</p><label>Password:</label><input> Remember me<address>A 1<br>Oslo</address>Home`,
      `<table><tr><th>Name<th><a>Phone</a><th>Total</tr><tr><td><1><td><i><2></i><td>9</table><dt>Born</dt><dd><3></dd>
       <p><b>Fax:</b> <4></p><label>Password:</label><input> Remember me<address><5><br><6></address>Home`,
    ],
    [
      "XML with names beside personal data",
      "text/xml",
      '<r><a><name>I</name><fax>1</fax></a><b><name>Lamp</name></b><c name="T" dob="2"/></r>',
      '<r><a><name><1></name><fax><2></fax></a><b><name>Lamp</name></b><c name="<3>" dob="<4>"/></r>',
    ],
    [
      "a form with a name beside personal data",
      "application/x-www-form-urlencoded",
      "name=I&fax=1",
      "name=<1>&fax=<2>",
    ],
    ["YAML", "application/yaml", "db:\n  password: two words\n  port: 1\n", "db:\n  password: <1>\n  port: 1\n"],
    ["a mailbox", "text/plain", "sent to Ines Varga <a@b.example>", "sent to <1> <<2>>"],
    [
      "CSV",
      "text/csv",
      'id;Name;"Phone number";total\r\n1;"I ""V""";55;4539148803436467\r\n',
      'id;Name;"Phone number";total\r\n1;"<1>";<2>;4539148803436467\r\n',
    ],
    [
      "a log",
      "text/plain",
      lines("07:00:00 failed password=x1 First name: Ines Varga, total: 5", "Card: 4539 1488 0343 6467 at /pay?cvv=1."),
      lines("07:00:00 failed password=<1> First name: <2>, total: 5", "Card: <3> at /pay?cvv=<4>."),
    ],
  ])("in %s", (_, type, body, expected) => expect(numbered(record({ type, body }).text)).toBe(expected))

  it("in each part of a multipart body", () => {
    const part = (disposition: string, rest: string) =>
      `--cut\r\nContent-Disposition: form-data; ${disposition}\r\n${rest}\r\n`
    const body = `${part('name="user[password]"', "\r\nx")}${part('name="qty"', "\r\n2")}${part(
      'name="file"; filename="a@b.example"',
      'Content-Type: application/json\r\n\r\n{"pin":1}',
    )}--cut--\r\n`
    const { observed, masks } = record({ type: "multipart/form-data; boundary=cut", body })
    expect(JSON.parse(numbered(JSON.stringify(observed.response.body))).parts).toMatchObject([
      { body: { text: "<1>" } },
      { body: { text: "2" } },
      {
        headers: [["content-disposition", 'form-data; name="file"; filename="<2>"'], expect.anything()],
        body: { text: '{"pin":#3}' },
      },
    ])
    expect(masks.map(({ field }) => field)).toContain("response.body.user.password")
  })
})

describe("an escape that no format defines", () => {
  it("is seen through, but stays a difference", () => {
    expect(numbered(record({ body: ["a@b.example", "a%40b.example", "a&#64;b.example"] }).text)).toBe(
      '["<1>","<2>","<3>"]',
    )
  })
})

describe("nesting", () => {
  it.each([
    ["JSON past the limit", JSON_TYPE, `${'{"a":'.repeat(5000)}{"password":"hunter2"}`],
    ["XML that never closes", "text/xml", `${"<a>".repeat(5000)}<password>hunter2`],
    ["escapes within escapes", "text/plain", `hunter2%${"25".repeat(100)}40mail.example`],
  ])("hides nothing in %s", (_, type, body) => expect(record({ type, body }).text).not.toContain("hunter2"))
})
