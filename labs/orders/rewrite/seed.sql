TRUNCATE merchant, product, purchase, billing_event, outbox RESTART IDENTITY;

INSERT INTO merchant VALUES ('m-spa', 12.5, 0.3), ('m-bistro', 8, 0);

INSERT INTO product VALUES
  ('SPA-DAY', 'Day at the spa', 'm-spa', 89.90, 10),
  ('SAUNA', 'Two hours of sauna', 'm-spa', 19.99, 40),
  ('BRUNCH', 'Café brunch for two', 'm-bistro', 34.50, 3);

INSERT INTO purchase (account_id, merchant_id, sku, quantity, status, amount, placed_at) VALUES
  ('acct-1001', 'm-spa', 'SPA-DAY', 1, 'paid', 89.90, '2024-03-01 09:30Z'),
  ('acct-1001', 'm-bistro', 'BRUNCH', 2, 'paid', 69.00, '2024-03-02 11:00Z'),
  ('acct-1002', 'm-spa', 'SAUNA', 3, 'paid', 59.97, '2024-03-03 17:45Z'),
  ('acct-1003', 'm-spa', 'SAUNA', 2, 'held', 39.98, '2024-03-04 08:15Z'),
  ('acct-1003', 'm-bistro', 'BRUNCH', 1, 'held', 34.50, '2024-03-04 08:20Z');

INSERT INTO billing_event (type, purchase_id, reference, amount, fee, occurred_at) VALUES
  ('CAPTURE', 1, 'ch-1', 89.90, 11.54, '2024-03-01 09:30Z'),
  ('CAPTURE', 2, 'ch-2', 69.00, 5.52, '2024-03-02 11:00Z'),
  ('REDEEMED', 1, NULL, NULL, NULL, '2024-03-02 14:00Z'),
  ('CAPTURE', 3, 'ch-3', 59.97, 7.80, '2024-03-03 17:45Z');
