# Relays the outbox to ActiveMQ, and books the refunds that arrive from it.
require "stomp"
require_relative "orders"

Thread.abort_on_exception = true
host, port = ENV.fetch("LAB_ADDRESS_STOMP").split(":")
bus = Stomp::Client.new(hosts: [{ host: host, port: Integer(port) }], reliable: false)

bus.subscribe("/queue/payment.refunded") do |message|
  refund = JSON.parse(message.body).values_at("orderId", "amountCents", "reference")
  Database.open { |db| Orders.new(db).refund(*refund) }
end

Database.open do |db|
  loop do
    db.query("SELECT * FROM outbox WHERE NOT published ORDER BY id").each do |row|
      bus.publish("/topic/#{row['destination']}", row["payload"], "content-type" => "application/json")
      db.query("UPDATE outbox SET published = TRUE WHERE id = ?", row["id"].to_i)
    end
    sleep 0.025
  end
end
