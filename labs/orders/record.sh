#!/usr/bin/env bash
# Records every unit of the Orders lab anew into fixtures/orders/. Run it from the project's root, with the lab up.
set -euo pipefail

harness() { node "${HARNESS_BIN:-dist/bin/harness.js}" "$@"; }
rule() { harness normalize add "$1" --adapter orders --kind "$2" --reason "$3"; }

# Rules are signed with git's user, and these are the lab's own.
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=user.name GIT_CONFIG_VALUE_0="Orders lab"
rm -rf fixtures/orders

for traffic in labs/orders/traffic/*.http; do
  unit=$(basename "$traffic" .http)
  harness mask approve orders "$unit" --by "Orders lab" --reason "The lab's data is made up, and names no person."
  harness record orders "$unit" --from "$traffic"
done

clock="Each service reads its own clock."
rule 'response.body..createdAt' timestamp "$clock"
rule 'response.body.events[*].occurredAt' timestamp "$clock"
rule 'rows.orders[*].after.created_at' timestamp "$clock"
rule 'rows.billing_events[*].after.occurred_at' timestamp "$clock"
for channel in events outbox; do
  rule "$channel.*[*].body.occurredAt" timestamp "$clock"
  rule "$channel.*[*].body.eventId" id "Each event gets a random UUID."
done

harness selfcheck orders
