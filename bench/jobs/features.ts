import { type Job, seconds, Shop, whole } from "../support/bench.ts"

const COUNT = 10_000

const CASES: Readonly<Record<string, (number: number) => string>> = {
  JSON: (number) => `GET /orders/${number}`,
  "JSON, the candidate's members in another order": (number) => `GET /respelled/${number}`,
  "JSON with 56 values to mask": (number) => `GET /people/${number}`,
  "JSON, with a credential from the vault": (number) =>
    `GET /orders/${number}\nAuthorization: Bearer made-up-credential-${number}`,
  XML: (number) => `GET /xml/${number}`,
  forms: (number) => `GET /form/${number}`,
  "a scenario of writes": (number) =>
    `POST /created/${number}\nContent-Type: application/json\n\n{"quantity":${number}}`,
}

/** The other kinds of traffic, which have no peer to be held to. */
export const featuresJob: Job = async function* (bench) {
  for (const [name, line] of Object.entries(CASES)) {
    const shop = await Shop.open(bench, { mutations: true })
    const record = await shop.prepare(COUNT, line)
    const verify = await shop.verify()
    const explain = await shop.must("explain", JSON.parse(verify.stdout).verdictId)
    yield {
      job: `${whole(COUNT)} fixtures of ${name}`,
      measured: `record ${seconds(record)}, verify ${seconds(verify)}, explain ${seconds(explain)}`,
    }
  }
}
