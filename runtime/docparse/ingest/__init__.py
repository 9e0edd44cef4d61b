"""A trigger's receiver: bucket events and listings in, durable batches of keys out."""
