"""Pricing choices at any table, and what a bot's priced choices add up to."""
