// undici's entry point also loads fetch, WebSocket, caches and mocks, which would double the start-up of a verify.
declare module "undici/lib/dispatcher/pool.js" {
  import { Pool } from "undici"
  export default Pool
}
