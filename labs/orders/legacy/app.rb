require "sinatra/base"
require_relative "orders"

class App < Sinatra::Base
  set :environment, :production
  set :server, "webrick"
  set :bind, "127.0.0.1"
  set :port, Integer(ENV.fetch("PORT"))
  set :server_settings, AccessLog: []
  disable :protection

  ORDERS = "SELECT * FROM orders".freeze
  PAGE = 3

  helpers do
    def query(*arguments)
      Database.open { |db| db.query(*arguments) }
    end

    def refuse(status, message)
      halt status, { error: message }.to_json
    end

    def instant(datetime)
      "#{datetime.sub(' ', 'T')}Z"
    end

    def product(row)
      { sku: row["sku"], title: row["title"], priceCents: Orders.cents(row["price"]), currency: "EUR" }
    end

    def order(row)
      {
        id: row["id"].to_i, accountId: row["account_id"], status: row["status"], sku: row["sku"],
        quantity: row["quantity"].to_i, totalCents: Orders.cents(row["total"]),
        refundedCents: Orders.cents(row["refunded"]), createdAt: instant(row["created_at"])
      }
    end

    def find_order(id)
      order(query("#{ORDERS} WHERE id = ?", id).first || refuse(404, "no such order")).to_json
    end
  end

  before { content_type :json }

  get("/health") { query("SELECT 1 AS up").first.to_json }

  get("/products") { query("SELECT * FROM products ORDER BY sku").map { |row| product(row) }.to_json }

  get "/products/:sku" do |sku|
    product(query("SELECT * FROM products WHERE sku = ?", sku).first || refuse(404, "no such product")).to_json
  end

  get("/orders/:id") { |id| find_order(id.to_i) }

  get "/accounts/:id/orders" do |id|
    query("#{ORDERS} WHERE account_id = ? ORDER BY id", id).map { |row| order(row) }.to_json
  end

  post "/checkout" do
    input = JSON.parse(request.body.read)
    account, sku, quantity, method = input.values_at("accountId", "sku", "quantity", "paymentMethod")
    refuse(422, "invalid order") unless [account, sku, method].all?(String) && quantity.is_a?(Integer) && quantity > 0
    id = Database.open { |db| Orders.new(db).checkout(account, sku, quantity, method) }
    [201, { "Location" => "/orders/#{id}" }, find_order(id)]
  rescue JSON::ParserError
    refuse(400, "malformed JSON")
  rescue Orders::Refused => e
    refuse(e.status, e.message)
  end

  get "/internal/billing-events" do
    events = query(<<~SQL, params["after"].to_i, PAGE)
      SELECT e.id, type, order_id AS orderId, merchant_id AS merchantId, reference, amount, fee, 'EUR' AS currency,
             occurred_at AS occurredAt
      FROM billing_events e JOIN orders o ON o.id = order_id WHERE e.id > ? ORDER BY e.id LIMIT ?
    SQL
    { events: events.each { |event| event["occurredAt"] = instant(event["occurredAt"]) } }.to_json
  end

  get "/internal/order-totals" do
    { orders: query(<<~SQL, params["after"].to_i, PAGE) }.to_json
      SELECT id AS orderId, IF(status = 'paid', total, 0) AS captured, refunded, 'EUR' AS currency
      FROM orders WHERE id > ? ORDER BY id LIMIT ?
    SQL
  end

  post "/_reset" do
    Database.open { |db| File.read("#{__dir__}/seed.sql").split(";\n").each { |sql| db.query(sql) } }
    204
  end

  run!
end
