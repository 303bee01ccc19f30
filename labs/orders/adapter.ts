import type { HarnessConfig } from "../../src/kernel/settings/settings.ts"

const EVENTS = ["/topic/order.>"] as const
const SIGNALS = ["txn.signals.high"] as const
const reset = { request: "POST /_reset" }

/** The rewrite's own feed, checked against three sources that it does not write. */
const feed = { side: "candidate", path: "/internal/billing-events" } as const

export default {
  legacy: {
    lab: "orders",
    reset,
    effects: {
      bus: { kind: "stomp", url: { address: "stomp" }, topics: EVENTS },
      signals: { kind: "kafka", url: { address: "kafka" }, topics: SIGNALS },
      db: {
        kind: "mysql",
        url: { address: "mysql" },
        user: "root",
        database: "orders",
        outbox: { table: "outbox", destination: "destination", payload: "payload", publishedOn: ["bus"] },
      },
      payments: { kind: "http", listen: { address: "payments" }, upstream: { address: "provider" } },
    },
  },
  candidate: {
    command: ["node", "--import", "tsx", "labs/orders/rewrite/server.ts"],
    sources: ["labs/orders/rewrite/**"],
    uses: "orders",
    reset,
    jobs: { "expire-holds": ["node", "--import", "tsx", "labs/orders/rewrite/expire-holds.ts"] },
    effects: {
      bus: { kind: "stomp", url: { address: "rewrite-stomp" }, topics: EVENTS },
      signals: { kind: "kafka", url: { address: "rewrite-kafka" }, topics: SIGNALS },
      db: {
        kind: "postgres",
        url: { address: "postgres" },
        user: "orders",
        database: "postgres",
        rename: {
          merchant: "merchants",
          product: "products",
          purchase: "orders",
          "purchase.amount": "total",
          "purchase.placed_at": "created_at",
          billing_event: "billing_events",
          "billing_event.purchase_id": "order_id",
        },
        outbox: { table: "outbox", destination: "topic", payload: "message", publishedOn: ["bus"] },
      },
      payments: { kind: "http", listen: { address: "rewrite-payments" } },
    },
  },
  units: {
    reads: { effects: [] },
    checkout: { mutations: true },
    refunds: { mutations: true },
    expiry: { mutations: true, jobs: ["expire-holds"] },
    reconciliation: { mutations: true, oracles: ["order-store", "settlement", "contract"] },
  },
  oracles: {
    "order-store": { kind: "order-store", feed, source: { side: "legacy", path: "/internal/order-totals" } },
    settlement: { kind: "settlement", feed, source: { csv: "labs/orders/sources/settlement.csv" } },
    contract: { kind: "contract", feed, source: { csv: "labs/orders/sources/terms.csv" } },
  },
  erasure: { tap: "bus", topic: "/topic/gdpr.account.v1.erased", subjects: ["accountId"] },
} satisfies HarnessConfig["adapters"][string]
