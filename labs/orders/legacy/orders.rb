require "json"
require "net/http"
require "securerandom"
require "time"
require_relative "database"

# Everything that changes an order. Each change queues its event in the outbox, in the same transaction.
class Orders
  class Refused < StandardError
    attr_reader :status

    def initialize(status, message)
      super(message)
      @status = status
    end
  end

  HIGH_VALUE_CENTS = 100_00

  def self.cents(decimal)
    (decimal.to_r * 100).to_i
  end

  def initialize(db)
    @db = db
  end

  def checkout(account, sku, quantity, payment_method)
    id, total = @db.transaction do
      product = @db.query("SELECT * FROM products WHERE sku = ? FOR UPDATE", sku).first
      raise Refused.new(422, "unknown product") unless product
      raise Refused.new(409, "out of stock") if product["stock"].to_i < quantity
      total = Orders.cents(product["price"]) * quantity
      @db.query("UPDATE products SET stock = stock - ? WHERE sku = ?", quantity, sku)
      @db.query(<<~SQL, account, product["merchant_id"], sku, quantity, total)
        INSERT INTO orders (account_id, merchant_id, sku, quantity, status, total, created_at)
        VALUES (?, ?, ?, ?, 'paid', ? / 100, UTC_TIMESTAMP())
      SQL
      id = @db.query("SELECT LAST_INSERT_ID() AS id").first["id"].to_i
      bill("CAPTURE", id, charge(id, total, payment_method), total, fee(product["merchant_id"], total))
      queue("order.created", orderId: id, accountId: account, sku: sku, quantity: quantity, totalCents: total)
      [id, total]
    end
    signal(id, total) if total >= HIGH_VALUE_CENTS
    id
  end

  # A broker may deliver a message twice, so a refund is booked once for each reference.
  def refund(id, cents, reference)
    @db.transaction do
      order = @db.query("SELECT id FROM orders WHERE id = ? AND status = 'paid' FOR UPDATE", id).first
      next if order.nil? || @db.query("SELECT id FROM billing_events WHERE reference = ?", reference).any?
      @db.query("UPDATE orders SET refunded = refunded + ? / 100 WHERE id = ?", cents, id)
      bill("REFUND", id, reference, cents, 0)
      queue("order.refunded", orderId: id, refundedCents: cents)
    end
  end

  def expire_holds
    held = @db.query("SELECT * FROM orders WHERE status = 'held' AND created_at < UTC_TIMESTAMP() - INTERVAL 1 DAY ORDER BY id")
    held.each do |order|
      id = order["id"].to_i
      @db.transaction do
        @db.query("UPDATE orders SET status = 'expired' WHERE id = ?", id)
        @db.query("UPDATE products SET stock = stock + ? WHERE sku = ?", order["quantity"].to_i, order["sku"])
        bill("CANCEL", id, nil, nil, nil)
        queue("order.expired", orderId: id)
      end
    end
  end

  private

  def fee(merchant, cents)
    terms = @db.query("SELECT * FROM merchants WHERE id = ?", merchant).first
    (cents * terms["fee_percent"].to_r / 100).round + Orders.cents(terms["fee_fixed"])
  end

  def bill(type, id, reference, cents, fee)
    @db.query(<<~SQL, type, id, reference, cents, fee)
      INSERT INTO billing_events (type, order_id, reference, amount, fee, occurred_at)
      VALUES (?, ?, ?, ? / 100, ? / 100, UTC_TIMESTAMP())
    SQL
  end

  def queue(topic, fields)
    payload = fields.merge(eventId: SecureRandom.uuid, occurredAt: Time.now.utc.iso8601).to_json
    @db.query("INSERT INTO outbox (destination, payload) VALUES (?, ?)", topic, payload)
  end

  def charge(id, cents, payment_method)
    body = { orderId: id, amountCents: cents, currency: "EUR", paymentMethod: payment_method }.to_json
    answer = Net::HTTP.post(URI("http://#{ENV.fetch('LAB_ADDRESS_PAYMENTS')}/charges"), body, "Content-Type" => "application/json")
    raise Refused.new(402, "payment declined") if answer.code == "402"
    raise Refused.new(502, "payment provider failed") unless answer.code == "201"
    JSON.parse(answer.body).fetch("reference")
  end

  # Debian has no Kafka client for Ruby.
  def signal(id, cents)
    IO.popen(["kcat", "-P", "-b", ENV.fetch("LAB_ADDRESS_KAFKA"), "-t", "txn.signals.high", "-k", id.to_s], "w") do |kcat|
      kcat.puts({ orderId: id, totalCents: cents, level: "high" }.to_json)
    end
  end
end
