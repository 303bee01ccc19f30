require_relative "../orders"

Database.open { |db| Orders.new(db).expire_holds }
