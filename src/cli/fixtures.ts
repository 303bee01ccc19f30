import archive from "./fixtures/archive.ts"
import erase from "./fixtures/erase.ts"
import expire from "./fixtures/expire.ts"
import list from "./fixtures/list.ts"
import purge from "./fixtures/purge.ts"
import scan from "./fixtures/scan.ts"
import { group } from "./frame/command.ts"

export default group("fixtures", [list, scan, expire, erase, purge, archive])
