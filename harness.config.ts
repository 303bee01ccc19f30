import catalog from "./labs/catalog/adapter.ts"
import forex from "./labs/forex/adapter.ts"
import orders from "./labs/orders/adapter.ts"
import promotions from "./labs/promotions/adapter.ts"
import tariff from "./labs/tariff/adapter.ts"
import type { HarnessConfig } from "./src/index.ts"

export default { adapters: { catalog, forex, orders, promotions, tariff } } satisfies HarnessConfig
