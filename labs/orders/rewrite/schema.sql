DROP SCHEMA public CASCADE;
CREATE SCHEMA public;

CREATE TABLE merchant (
  id text PRIMARY KEY,
  fee_percent numeric NOT NULL,
  fee_fixed numeric NOT NULL
);

CREATE TABLE product (
  sku text PRIMARY KEY,
  title text NOT NULL,
  merchant_id text NOT NULL REFERENCES merchant,
  price numeric(12, 2) NOT NULL,
  stock integer NOT NULL
);

CREATE TABLE purchase (
  id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  account_id text NOT NULL,
  merchant_id text NOT NULL REFERENCES merchant,
  sku text NOT NULL REFERENCES product,
  quantity integer NOT NULL,
  status text NOT NULL,
  amount numeric(12, 2) NOT NULL,
  refunded numeric(12, 2) NOT NULL DEFAULT 0,
  placed_at timestamptz(0) NOT NULL DEFAULT now()
);

CREATE TABLE billing_event (
  id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  type text NOT NULL,
  purchase_id integer NOT NULL REFERENCES purchase,
  reference text UNIQUE,
  amount numeric(12, 2),
  fee numeric(12, 2),
  occurred_at timestamptz(0) NOT NULL DEFAULT now()
);

CREATE TABLE outbox (
  id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  topic text NOT NULL,
  message jsonb NOT NULL,
  sent_at timestamptz
);

-- Puts a row's old values in the log, where the shadow-tap reads them.
ALTER TABLE merchant REPLICA IDENTITY FULL;
ALTER TABLE product REPLICA IDENTITY FULL;
ALTER TABLE purchase REPLICA IDENTITY FULL;
ALTER TABLE billing_event REPLICA IDENTITY FULL;
