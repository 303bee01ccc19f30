const FAULTS = ["drop-event", "duplicate-event", "wrong-signal", "skip-outbox", "wrong-row", "wrong-charge"] as const

const asked = process.env["ORDERS_FAULT"] ?? ""

/** A planted regression. None of them changes an HTTP answer. */
export const fault: (typeof FAULTS)[number] | undefined = FAULTS.find((name) => name === asked)

if (asked !== "" && fault === undefined) {
  console.error(`ORDERS_FAULT must be one of ${FAULTS.join(", ")}.`)
  process.exit(1)
}

/** The `host:port` of one of the lab's services. */
export const addressOf = (service: string): string => {
  const address = process.env[`LAB_ADDRESS_${service}`]
  if (address === undefined) throw new Error(`LAB_ADDRESS_${service} is not set. The harness sets it for this command.`)
  return address
}
