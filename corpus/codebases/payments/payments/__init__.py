"""Card payments, refunds and payouts for merchants."""
